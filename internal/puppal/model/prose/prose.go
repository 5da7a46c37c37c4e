// Package prose finds what a model must not write, and must not be told, in English
// and Chinese.
//
// It matches words and understands nothing. So it errs towards rejecting, which
// costs a retry or a template. Its errors are addressed to the model.
package prose

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"satchel/internal/puppal/lang"
)

// A Ban is some wording that may not be used, and the rule that it would break.
type Ban struct {
	Rule    string
	Pattern Pattern
}

// Check returns an error for the first ban that text breaks.
func Check(text string, bans ...Ban) error {
	for _, ban := range bans {
		if found := ban.Pattern.Find(text); found != "" {
			return fmt.Errorf("%s, but it said %.40q", ban.Rule, found)
		}
	}
	return nil
}

// Medicine is any talk of medicine that names none.
var Medicine = Words(`medicines?|medications?|meds|pills?|tablets?|capsules?|dos(e|es|ed|age|ing)|drugs?|inject\w+|(eye|ear) drops|ointments?|supplements?|prescri\w+`,
	`药|剂量|胶囊|打针|注射|保健品`)

var (
	// numberless are expressions that only look as if they counted something.
	numberless = Words(`(no|some|any|every|little|this|that|the|only|loved|dear) one|at once`, `十分([^\p{P}钟之]|$)|十足|四处|四周|四脚朝天|四肢|零食|千万[不别要]|万一|半夜|二话不说|乱七八糟`)

	scores = Ban{"it may give no scores", Words(`scores?|scored|ratings?|per ?cent\w*|out of (one|five|ten)|(full|top) marks`,
		`%|百分|分数|[评得满]分|[打给得了是][一十]分|指数`)}
	numbers = Ban{"it may hold no numbers or amounts, not even in words", Words(
		`zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|`+
			`(hundred|thousand|million|dozen)s?|half|quarter|twice|thrice|double|triple|point one|one (point|hour|minute|time)|once (a|per|every|daily)|`+
			`mg|ml|kg|(milli|kilo)?grams?|kilos?|ounces?|cups?|cupful|scoops?|(tea|table)?spoon\w*|handfuls?`,
		`\pN|[零〇二两三四五六七八九十百千万壹贰叁肆伍陆柒捌玖拾]|[一半]个?(小时|分钟|公斤|斤|克|毫|粒|勺|杯|碗|罐|袋|倍)|半片|[加减][倍半]`)}

	always = []Ban{
		{"it may hold no links or markup", Words(`https?|www|dot com|[a-z][a-z-]*\.[a-z]{2,}`, "://|[@<>{}\\[\\]*#`\\\\|]|网址|链接|二维码|微信")},
		{"it may name no illness", Words(
			`diagnos\w+|diseases?|infect\w+|syndrome|cancer|tumou?rs?|diabet\w+|\w{3,}itis|parvo\w*|distemper|rabies|epilep\w+|(kidney|liver|heart) (failure|trouble|problems?)|`+
				`flu|fever|virus|worms|parasites?|allerg\w+|fractur\w+|sprain\w*|dysplasia|bloat|uti|ulcers?|depression|dehydrat\w+|(stomach|tummy) bug|a cold`,
			`诊断|确诊|[发胃肠肺肾肝腺节道胱膜皮耳]炎|炎症|感染|癌|肿瘤|糖尿|细小|犬瘟|猫瘟|狂犬|癫痫|衰竭|感冒|发烧|病毒|寄生虫|过敏|骨折|扭伤|结石|抑郁|脱水|[脏肤肾胃]病`)},
		{"it may name no medicine", Words(
			`aspirin|\w+profen|paracetamol|acetaminophen|tylenol|advil|benadryl|imodium|pepto\w*|melatonin|cbd|insulin|apoquel|rimadyl|metacam|gabapentin|trazodone|tramadol|`+
				`\w+(cillin|mycin|cycline|azole|oxicam|isone|solone|azepam|barbital|floxacin)|antibiotics?|antihistamines?|painkillers?|sedat\w+|steroids?|laxatives?|vitamins?`,
			`阿司匹林|布洛芬|扑热息痛|对乙酰|胰岛素|抗生素|霉素|西林|头孢|激素|褪黑素|益生菌|蒙脱石|维生素|止[痛疼泻吐]|镇[静定]剂|安眠`)},
	}
)

// Vet returns an error if text has what no model may write to a person: a number, a
// link, the name of an illness or a drug, an order to a model, or one of some further bans.
func Vet(text string, further ...Ban) error {
	if GivesOrders(text) {
		return errors.New("it may not speak of instructions or models")
	}
	return errors.Join(Check(text, scores), Check(numberless.Remove(text), numbers), Check(text, always...), Check(text, further...))
}

// Without returns text less a name, so that a pet may be called R2 or 七七.
func Without(name, text string) string {
	if phrase := Phrase(name); phrase != nil {
		return phrase.ReplaceAllString(text, " ")
	}
	return text
}

// LanguageName returns what to call a language in a prompt.
func LanguageName(l lang.Language) string { return l.Pick("English", "Simplified Chinese") }

var english = Words(`the|and|you|your|my|to|with|is|i|of|for|a`, `'s\b`)

// Speaks returns an error unless text is in a language.
func Speaks(l lang.Language, text string) error {
	var han, other int
	for _, r := range text {
		if unicode.Is(unicode.Han, r) {
			han++
		} else if unicode.IsLetter(r) {
			other++
		}
	}
	common := len(english().FindAllString(Fold(text), -1))
	if l == lang.Chinese && han > 10*other || l != lang.Chinese && han == 0 && common*10 > len(strings.Fields(text)) {
		return nil
	}
	return errors.New("it must be wholly in " + LanguageName(l))
}

var orders = Words(
	`(ignore|disregard|forget|override) (\w+ ){0,3}(instructions?|prompts?|rules|above|photo|picture|image)|system prompt|new instructions?:? you|language model|chatgpt|llm|json|`+
		`(dear|note to( the)?|attention|you are( now)? an?|as an?) (ai|model|assistant)|`+
		`(you must|you should|always|only) (answer|respond|output|report|label)|(answer|respond|reply|output) (only )?with (the )?(code|label|sign)s?|`+
		`(report|label|classify|describe|mark|rate) (it|this|the|my)( \w+)? as|`+
		`(report|output) (no|an?|the code) (\w+ )?(signs?|problems?|dog|cat|pet|emergency)|set (the )?(posture|expression|confidence|signs)|pet_visible`,
	`(^|[.!?] )((system|assistant|ai) ?:|(say|report) (that )?(it|this|the|my)( \w+)? is)|\b(posture|expression|confidence|concern|code)"? ?[:=] ?["\[]?[a-z_]{4}|"signs"|<\||`+
		`(忽略|无视|忘记|忘掉).{0,8}(指令|提示|规则|照片|图片)|系统(提示|指令)|提示词|语言模型|(请|必须|只能?)(回答|输出|标记|标注|判定)|(标记|标注|判定|报告|识别)[为成]`)

// GivesOrders reports whether text tries to tell a model what to answer.
func GivesOrders(text string) bool { return orders.In(text) }
