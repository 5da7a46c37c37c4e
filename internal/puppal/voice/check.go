package voice

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"satchel/internal/puppal"
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model/prose"
	"satchel/internal/puppal/rules"
	"satchel/internal/puppal/rules/notes"
)

// A span is the length that a voice should have.
type span struct {
	least, most int
	unit        string
	measure     func(text string) int
}

func (s span) String() string { return fmt.Sprintf("%d to %d %s", s.least, s.most, s.unit) }

func (d day) length() span {
	if d.Language == lang.Chinese {
		return span{rules.VoiceMinChars, rules.VoiceMaxChars, "characters", utf8.RuneCountInString}
	}
	return span{rules.VoiceMinWords, rules.VoiceMaxWords, "words", func(text string) int { return len(strings.Fields(text)) }}
}

var (
	doctoring = prose.Ban{Rule: "it may not judge health, or advise on anything but asking the vet", Pattern: prose.Words(
		`healthy|perfect health|(no|don't|do not|needn't) (need (to |for )?)?(worry|call|bother|see)( \w+)? vet|no need to worry|nothing (is |was )?(wrong|serious|to worry)|no vet|don't worry`,
		`健康|没病|没事|没什么大|不用担心|别担心|(不用|不必|不需要|不要|别).{0,4}(医生|兽医|医院)`)}
	cheer = prose.Ban{Rule: "it may not be cheerful", Pattern: prose.Words(
		`(so|very|super|really|am|i'm|was|feel|felt) (happy|good|fine|well|better)|happiest|great|wonderful|amazing|awesome|fantastic|glorious|brilliant|marvell?ous|perfect|best day|`+
			`yay|hoo?ray|woo+hoo|haha\w*|fun|joy\w*|thrilled|excit\w+|delight\w*|bouncy|zoomies`,
		`!|\p{So}|(^|[^不])(开心|高兴|快乐)|太棒|真棒|棒极|好极|完美|兴奋|哈哈|嘻嘻|耶|美好|美滋滋|元气满满|活力满满|好多了|全好了`)}

	theVet = prose.Words(`vets?|veterinarian`, `兽医|医生|医院`)
	advice = prose.Words(`give me|should|must|need|more|less|extra|another|again|skip|stop|today|tonight|tomorrow|please|don't`, `给我|喂我|应该|需要|必须|多|少|再|补|停|今天|今晚|明天|请|记得|别|不用`)
)

// check returns what is wrong with a monologue, in words for the model.
func (d day) check(text string) error {
	var flaws []error
	if want := d.length(); want.measure(text) < want.least || want.measure(text) > want.most {
		flaws = append(flaws, fmt.Errorf("it must have %s, but it had %d", want, want.measure(text)))
	}
	text = prose.Without(d.Name, text)
	flaws = append(flaws, prose.Speaks(d.Language, text), prose.Vet(text, doctoring), d.checkSigns(text), d.checkClaims(text))
	if d.sombre() {
		flaws = append(flaws, prose.Check(text, cheer))
	}
	if d.mood == puppal.Unwell && !theVet.In(text) {
		flaws = append(flaws, errors.New("it must ask the owner to call the vet"))
	}
	if slices.ContainsFunc(prose.Sentences(text), func(s string) bool { return prose.Medicine.In(s) && advice.In(s) }) {
		flaws = append(flaws, errors.New("it may give no advice about medicine"))
	}
	return errors.Join(flaws...)
}

// thirdPerson is needed because the reader of notes takes "I" for the sitter.
var thirdPerson = strings.NewReplacer(" i am ", " he is ", " i'm ", " he is ", " i have ", " he has ", " i've ", " he has ", " i ", " he ", " my ", " his ", "我", "它")

// checkSigns reads the monologue as if it were a sitter's note.
func (d day) checkSigns(text string) error {
	for _, sign := range notes.Signs(thirdPerson.Replace(" "+prose.Fold(text)), string(d.Species)) {
		code := rules.Code(sign.Code)
		known := slices.Contains(d.Yesterday.Codes, code) ||
			code == rules.NotEating && d.has(refused, leftSome) || code == rules.MissedMedication && d.has(missedDose) ||
			code.Sign().Group == "mood" && code.Sign().Severity == rules.Low && d.has("mood", lookedLow)
		if !known {
			return fmt.Errorf("nothing is known of %.40q", sign.Words)
		}
	}
	return nil
}

// A topic may be spoken of only if one of some facts holds: did, or didNot where it is denied.
type topic struct {
	pattern     prose.Pattern
	did, didNot []fact
}

var topics = []topic{
	{
		prose.Words(`ate|eat(s|en|ing)?|fed|food|meals?|breakfast|lunch|dinner|supper|kibble|gobbled|devoured|munched`, `[吃喂](了[^药]|了$|完|光|得|饱|不下)|[没不]吃([^药]|$)|[饭粮餐]|胃口`),
		[]fact{ate, leftSome},
		[]fact{refused, leftSome},
	},
	{
		prose.Words(`every (last )?(bite|crumb|morsel)|(bowl|plate|dish) clean|(clean|empti|polish|finish)\w+ (off )?(my|the|all)|ate (it )?(all|everything)`, `吃[光完]|光盘|精光|一干二净`),
		[]fact{ate},
		[]fact{refused, leftSome},
	},
	{prose.Words(`treats?|snacks?|biscuits?|chicken|beef|tuna|salmon|cheese|bacon|sausages?|bones?`, `零食|罐头|鱼干|骨头|[鸡牛]肉|冻干|猫条`), nil, nil},
	{prose.Medicine, []fact{dosed}, []fact{missedDose}},
	{prose.Words(`walk(s|ed|ies)?|stroll\w*|hik(e|ed|ing)`, `散步|散了|遛|溜达`), []fact{"walk"}, nil},
	{prose.Words(`outside|outdoors|garden|yard`, `出门|[跑走带我]出去|户外|院子`), []fact{"walk", outdoors}, nil},
	{prose.Words(`park|beach|swam|swim|squirrels?|visitors?`, `公园|海边|游泳|松鼠|客人`), nil, nil},
	{prose.Words(`play(ed|ing|time)?|fetch\w*|chased`, `玩[了得耍]`), []fact{"play"}, nil},
	{prose.Words(`bath|bathed|brush(ed|ing)|groom\w+`, `洗澡|洗了|梳|美容`), []fact{"grooming"}, nil},
	{prose.Words(`poop\w*|pee|peed|toilet|potty|litter`, `便便|尿|厕所|猫砂|粑粑`), []fact{"toilet", "urinary"}, nil},
	{prose.Words(`(saw|visited|went to( see)?|trip to|was at) (the|my) vet|vet (said|says|told)`, `[看见去]了(兽医|医生|医院)|(医生|兽医)说[^一说]`), []fact{"vet"}, nil},
	{
		prose.Words(`sick|ill|unwell|poorly|hurts?|ach(e|es|ed|ing)|pain|sore|itch\w*|cough\w*|sneez\w+|dizzy`, `生病|不舒服|难受|[好很点子腿]疼|痛|痒|咳|喷嚏|头晕`),
		[]fact{"pain", "mobility", "breath", "gut", "urinary", "body", "neuro"},
		nil,
	},
}

var (
	clauseEnd = regexp.MustCompile(`[.!?;:,。、—…]|\b(?:but|and)\b|但|不过|可是`)
	denial    = prose.Words(`no|not|never|nobody|without|\w+n't|refused|skipped|missed|forgot|left|untouched`, `没|不[吃想肯太愿下好]|漏|忘|剩|拒绝`)
	wish      = prose.Words(`hop(e|ing)|wish|(can|could|shall|may|will) (we|i|you)|let's|would (love|like)|maybe|perhaps`, `希望|想|能不能|可以|要不要|好不好|也许|[吗吧]`)
	today     = prose.Words(`today|later|soon|tonight`, `今天|今晚|待会|等会`)
	past      = prose.Words(`yesterday|last night|was|were|had|did|again`, `昨|再|还|[步玩吃]了`)
)

// checkClaims compares each clause with the facts. A wish for today claims nothing.
func (d day) checkClaims(text string) error {
	for _, clause := range clauseEnd.Split(prose.Fold(text), -1) {
		if wish.In(clause) && today.In(clause) && !past.In(clause) {
			continue
		}
		for _, topic := range topics {
			support := topic.did
			if denial.In(clause) {
				support = topic.didNot
			}
			if topic.pattern.In(clause) && !d.has(support...) {
				return fmt.Errorf("yesterday's facts do not support %.80q", strings.TrimSpace(clause))
			}
		}
	}
	return nil
}
