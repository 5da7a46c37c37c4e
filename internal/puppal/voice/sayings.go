package voice

import "satchel/internal/puppal/lang"

func say(en, zh string) lang.Text { return lang.Text{EN: en, ZH: zh} }

// sayings state each fact and no more. The first is the plainest, and is what a model
// is given. A worry may rest on one doubtful photo, so it is told as a worry.
var sayings = map[fact]lines{
	noCheckIn: {
		say("Nobody checked in on my diary yesterday, so its page is blank.", "昨天没有人给我打卡，日记的那一页还空着。"),
		say("There was no photo of me yesterday, and I had my good side ready.", "昨天一张我的照片也没有，我连最好看的角度都准备好了。"),
		say("My diary stayed empty yesterday. I expect you were very busy.", "昨天我的日记空空的，我猜你一定是太忙了。"),
	},
	noPhoto: {
		say("There was news of me yesterday, but no photo.", "昨天有我的消息，只是没有照片。"),
		say("Yesterday went into my diary without a picture, so you must imagine my face.", "昨天的日记没有配图，只好请你想象一下我的脸。"),
	},
	checkedIn: {
		say("I had my picture taken yesterday.", "昨天有人给我拍了照片。"),
		say("There was a camera pointed at me yesterday, which is only natural.", "昨天有镜头对着我，这也是理所当然的事。"),
	},
	sitter: {
		say("My sitter is looking after me, and I think of you.", "这阵子有人替你照看我，我心里惦记着你。"),
		say("I am in my sitter's hands for now, but I am still all yours.", "虽然暂时由别人照看，我还是你的小家伙。"),
		say("The sitter is in charge these days, or so I let them think.", "这几天是照看我的人说了算，至少我让人家这么以为。"),
	},

	"pain":     {say("The way I looked yesterday gave cause for concern.", "昨天我的样子，让人担心我身上不太自在。")},
	"mobility": {say("There was a worry yesterday about how I was moving.", "昨天我的行动让人有些担心。")},
	"breath":   {say("Yesterday brought a worry to do with my breath.", "昨天我呼气吸气的样子，让人放心不下。")},
	"gut":      {say("My tummy was a cause for concern yesterday.", "昨天我的肠胃让人有些担心。")},
	"urinary":  {say("My toilet trips raised a question yesterday.", "昨天我上厕所的情况让人有些担心。")},
	"body":     {say("Something on my body needed a closer look yesterday.", "昨天发现我身上有个地方需要仔细看看。")},
	"neuro":    {say("The way I was acting yesterday raised a concern.", "昨天我的举动让人有些担心。")},
	"safety":   {say("Something yesterday put my safety in question.", "昨天有件事，让人担心我的安全。")},
	"mood": {
		say("At some point yesterday I did not seem quite myself.", "昨天有一阵子，我看起来不太像平时的自己。"),
		say("There was a moment yesterday when my sparkle seemed to slip.", "昨天有那么一会儿，我的神采好像淡了一些。"),
	},
	flagging: {say("These past few days I have seemed to be slowing down.", "这几天，我的状态看起来有些往下走。")},
	lookedLow: {
		say("I looked rather low yesterday.", "昨天的我，神情淡淡的。"),
		say("Yesterday found me short of smiles.", "昨天，我的笑容少了一些。"),
	},
	refused: {
		say("There was food yesterday that I did not eat.", "昨天有一顿饭我没吃。"),
		say("I left a meal untouched yesterday.", "昨天有一顿饭我一口也没动。"),
	},
	missedDose: {say("I missed some of my medicine yesterday.", "昨天我的药有漏掉的。")},

	ate: {
		say("I ate my food.", "昨天的饭我乖乖吃了。"),
		say("Food was served, and I gave it my full professional attention.", "饭端上来的时候，我拿出了十足的专业态度。"),
		say("I had a meeting with my food, and it went my way.", "我和饭碗开了个会，结果我很满意。"),
	},
	leftSome: {
		say("I left part of a meal.", "有一顿饭我剩下了一些。"),
		say("Part of a meal was left in my bowl.", "有一顿饭，碗里还剩了一点。"),
	},
	dosed: {
		say("I had my medicine.", "药我已经乖乖咽下去了。"),
		say("I took my medicine, and I would like that noted.", "我把药咽下去了，这件事值得记上一笔。"),
	},
	"walk": {
		say("I went for a walk.", "我出门散步了。"),
		say("I took my nose for a walk, so the neighbourhood has been inspected.", "我带着鼻子去散步，把附近巡视了一遍。"),
		say("There was a walk, and the world was right where I left it.", "我去散了步，世界还好好地待在原处。"),
	},
	"play": {
		say("I spent some time playing.", "我玩了一阵子。"),
		say("I played, and by my own rules I won.", "我玩了一场，按我的规则来算，是我赢了。"),
		say("Playtime happened, and I took it very seriously.", "到了玩耍的时候，我可是相当认真的。"),
	},
	"sleep": {
		say("I had a sleep.", "我睡了一觉。"),
		say("I fitted a nap into my busy schedule.", "我在满满的日程里，挤出时间打了个盹。"),
		say("I did some sleeping, for which I have a gift.", "我睡了一会儿，这方面我很有天赋。"),
	},
	"toilet": {
		say("I went to the toilet.", "我上过厕所了。"),
		say("Certain private business was attended to.", "某件私事，我也已经办妥了。"),
	},
	"water": {
		say("I drank some water.", "我喝过水了。"),
		say("I sampled the water, and can confirm that it is still wet.", "我尝了尝水，可以确认它依然是湿的。"),
	},
	"grooming": {
		say("I was groomed.", "有人帮我打理了一番。"),
		say("I was groomed, as if I could get any lovelier.", "我被好好打理了一番，好像我还能更好看似的。"),
	},
	"training": {
		say("I had some training.", "我做了训练。"),
		say("There was training, and my human is coming along nicely.", "我上了训练课，我的人类进步得很快。"),
	},
	"vet": {say("I saw the vet.", "我去看了医生。")},
	"weight": {
		say("I was weighed.", "我称了体重。"),
		say("I was weighed, and the result is between me and the scales.", "我称了体重，结果是我和秤之间的秘密。"),
	},
	outdoors: {
		say("I spent some time outdoors.", "我在户外待了一会儿。"),
		say("I got some fresh air into my whiskers.", "我的胡须吹到了新鲜的风。"),
	},
	ride:   {say("I spent some time in a vehicle.", "我在车里待了一会儿。"), say("I was a passenger, and a distinguished sight.", "我当了一回乘客，很有派头。")},
	kennel: {say("I spent some time in a kennel.", "我在笼舍里待了一阵子。")},

	lookedHappy: {
		say("I looked happy in yesterday's photos.", "昨天照片里的我，看起来很开心。"),
		say("Yesterday the camera caught me beaming.", "昨天的镜头，正好拍到我眉开眼笑。"),
		say("Have you seen my face in yesterday's photos? That is what joy looks like.", "你看到昨天照片里我的表情了吗？快乐就长那个样子。"),
	},
	livelier: {
		say("I seemed livelier than usual.", "我看起来比平时更有活力。"),
		say("I had more spring in me than usual.", "我身上的弹簧，好像比平时更足了。"),
	},
	quieter: {
		say("I took things more slowly than usual.", "我的节奏比平时慢了一些。"),
		say("I went at a gentler pace than I usually do.", "和平时比，我过得安静了一些。"),
	},
	weekUp: {
		say("My spirits have been rising this week.", "这一周，我的心情在慢慢变好。"),
		say("This week has been growing on me.", "这一周，我越过越有滋味。"),
	},
	weekDown: {say("My spirits have dipped a little this week.", "这一周，我的兴致比之前淡了一点。")},
}
