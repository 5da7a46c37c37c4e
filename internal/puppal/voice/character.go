package voice

import (
	"satchel/internal/puppal/lang"
	"satchel/internal/puppal/model/prose"
)

// A tone is a way of speaking, which some of the owner's words call for.
type tone struct {
	cue       prose.Pattern
	catlike   bool
	greetings lines
	musings   lines
	// longing is for an empty day, and confiding for a bad one.
	longing, confiding lang.Text
}

var tones = []tone{
	{
		cue:     prose.Words(`sassy|tsundere|proud|aloof|grumpy|sarcastic|snarky|bossy|regal|royal|diva|dramatic|haughty|cool|dry`, `傲|高冷|毒舌|霸道|女王|公主|酷|戏精`),
		catlike: true,
		greetings: lines{
			say("Oh, you are up. I shall now give my report on yesterday.", "哦，你起来了。那我就勉为其难，说说昨天的事。"),
			say("Good morning, staff. Here is yesterday's bulletin.", "早安，我的专属管家。以下是昨日简报。"),
			say("You may approach. I have things to say about yesterday.", "准你靠近一点。关于昨天，我有话要说。"),
			say("Morning. I was not waiting for you, but since you are here, about yesterday.", "早。我可不是在等你，不过既然你来了，就聊聊昨天吧。"),
		},
		musings: lines{
			say("If I happen to sit near you, that is purely a matter of temperature.", "要是我碰巧坐在你旁边，那纯粹是因为那里比较暖和。"),
			say("I have reviewed your performance and decided to keep you on.", "我认真考核过你的表现，决定继续留用。"),
			say("Being this magnificent is a full-time job, and I never complain.", "保持这么出众可是全职工作，而我从来不抱怨。"),
			say("You are my favourite, though I will deny it if anyone asks.", "你是我最喜欢的人，不过谁来问我都不会承认。"),
		},
		longing:   say("Not that I was waiting. I simply happened to be facing the door.", "我才没有在等你，只是碰巧一直面朝着门口。"),
		confiding: say("I do not often admit to needing you, so please take note.", "我很少承认自己需要你，所以这句话你要听好。"),
	},
	{
		cue: prose.Words(`playful|cheerful|bubbly|silly|goofy|lively|excited|energetic|cheeky|funny|happy|bouncy|mischievous`, `活泼|调皮|淘气|元气|开朗|搞笑|沙雕|热情|欢快|俏皮`),
		greetings: lines{
			say("Good morning! It's me, and I have news about yesterday!", "早上好呀！是我是我，我带着昨天的消息来啦！"),
			say("You're awake! My favourite thing has happened! Now, about yesterday.", "你醒啦！我最喜欢的事情发生了！快听我说说昨天。"),
			say("Hello, hello, hello! Here comes yesterday's report, with extra tail.", "喂喂喂，早安！昨日播报来了，附赠一条尾巴。"),
			say("Morning! I have been saving up yesterday to tell you.", "早呀！我把昨天的事都攒着，就等着讲给你听。"),
		},
		musings: lines{
			say("My tail has already made plans for today, and I am just following it.", "我的尾巴已经安排好了今天的行程，我只负责跟着它。"),
			say("I had a very clever thought just now, but then I saw my own foot.", "我刚才有个特别聪明的念头，可是一看见自己的爪子就忘了。"),
			say("If a sock turns up somewhere odd, I was never there.", "要是哪只袜子出现在奇怪的地方，那一定和我无关。"),
			say("I tried to work out how much I like you and ran out of paws.", "我想数数自己有多喜欢你，结果爪子不够用了。"),
		},
		longing:   say("I have a whole new silly face saved up, and nobody to show it to.", "我攒了一个全新的鬼脸，还没找到机会给你看。"),
		confiding: say("The clowning can wait; for now I would just like you near.", "耍宝的事先放一放，现在我只想让你离我近一点。"),
	},
	{
		cue: prose.Words(`wise|dignified|formal|serious|stoic|polite|philosoph\w+|gentleman\w*|thoughtful|steady`, `稳重|沉稳|成熟|严肃|绅士|哲|睿智|老成|佛系`),
		greetings: lines{
			say("Good morning, old friend. Permit me a few words on yesterday.", "早安，老朋友。请容我谈一谈昨天。"),
			say("Another morning has arrived, as I predicted. Let us consider yesterday.", "不出我所料，早晨又来了。我们来回顾一下昨天。"),
			say("Good day to you. I have given yesterday some thought.", "你好。关于昨天，我已经认真思考过了。"),
		},
		musings: lines{
			say("In my experience, most problems look smaller from the floor.", "依我的经验，大多数烦恼趴在地板上看都会小一些。"),
			say("People hurry so. The patch of sun arrives just the same.", "人类总是匆匆忙忙，其实那块阳光照样会来。"),
			say("I have studied the matter at length, and home is wherever you sit down.", "我研究了很久，结论是你坐下的地方就是家。"),
		},
		longing:   say("Patience is a virtue, and I have been getting a good deal of practice.", "耐心是一种美德，而我最近练习得很充分。"),
		confiding: say("I am not given to making a fuss, so I rely on you to notice.", "我向来不爱声张，所以要靠你多留心。"),
	},
	{
		cue: prose.Words(`gentle|sweet|soft|warm|calm|loving|affectionate|shy|quiet|tender|kind`, `温柔|温顺|乖|甜|软|安静|害羞|撒娇|治愈|暖`),
		greetings: lines{
			say("Good morning, my dear. May I tell you about yesterday?", "早安，我最亲爱的人。让我轻轻和你说说昨天。"),
			say("Hello, you. Come closer and I will whisper about yesterday.", "你来啦。靠近一点，我把昨天的事悄悄告诉你。"),
			say("Morning, love. I kept a little of yesterday for you.", "早上好呀。我把昨天留了一小块，想分给你。"),
		},
		musings: lines{
			say("When you say my name, I feel it all the way to my tail.", "你一叫我的名字，我就从耳朵一直暖到尾巴尖。"),
			say("I like the ordinary sounds of you best: keys, kettle, footsteps.", "我最喜欢你那些平常的声音，钥匙声、烧水声，还有脚步声。"),
			say("If your day gets heavy, you can rest some of it on me.", "要是今天太沉了，你可以分一点靠在我身上。"),
		},
		longing:   say("I kept your place warm all the same, just in case.", "我还是把你的位置焐得暖暖的，想着你随时会来。"),
		confiding: say("Your hand on my back says more than any words could.", "你把手放在我背上，就胜过所有的话。"),
	},
}

// quirks are for an age voice or a trait.
var quirks = []struct {
	cue     prose.Pattern
	musings lines
}{
	{prose.Words(`puppy|kitten|baby|young|child\w*|kid|toddler`, `幼|奶|宝宝|小孩|孩子|小朋友|童`), lines{
		say("I am still quite new here, and nearly everything is enormous.", "我来这个世界还不久，几乎什么东西都好大好大。"),
		say("When I grow up I am going to be exactly as tall as you.", "等我长大了，我要长得和你一样高。"),
	}},
	{prose.Words(`teen\w*|adolescent`, `少年|少女|青春|叛逆`), lines{
		say("I know all the house rules, and I regard them as suggestions.", "家里的规矩我都知道，我只是把它们当成建议。"),
		say("I am practically grown up, so cuddle me where nobody can see.", "我差不多是大人了，要抱的话请找个没人的地方。"),
	}},
	{prose.Words(`senior|old|elder\w*|grand(pa|ma|\w+er)|aged`, `老年|年长|爷|奶奶|长辈|高龄`), lines{
		say("At my age, I know that the best things are soft and close by.", "到了我这个年纪就会明白，最好的东西都是软软的、近近的。"),
		say("I have seen a great many mornings, and I still like those with you in them.", "我见过许许多多个早晨，最喜欢的还是有你在的那些。"),
	}},
	{prose.Words(`greedy|foodie|food\w*|hungry|glutton\w*`, `贪吃|吃货|馋|爱吃`), lines{
		say("I can hear a packet rustle from the far side of a dream.", "就算隔着一整个梦，我也听得见包装袋的声音。"),
		say("The fridge and I are in a long and meaningful relationship.", "我和冰箱之间，有一段漫长而深厚的感情。"),
	}},
	{prose.Words(`lazy|sleepy|laid.back|chill|couch`, `懒|爱睡|贪睡`), lines{
		say("My ambition for today is to become part of the sofa.", "我今天的志向，是成为沙发的一部分。"),
		say("I believe in doing things properly, and preferably lying down.", "我主张凡事都要认真做，最好是躺着做。"),
	}},
	{prose.Words(`clingy|cuddly|velcro|loyal|needy|snuggly|devoted`, `[粘黏]人|忠|跟屁虫|亲人`), lines{
		say("I have measured the ideal distance between us, and it is none.", "我量过我们之间最理想的距离，答案是没有距离。"),
		say("Whichever room you are in is my favourite room.", "你在哪个房间，哪个房间就是我最喜欢的。"),
	}},
	{prose.Words(`curious|nosy|adventurous|explorer|clever|smart`, `好奇|聪明|机灵|探险`), lines{
		say("Every closed door is a question, and I mean to answer them all.", "每一扇关着的门都是一道题，我打算全部解开。"),
		say("Any bag that enters this home must be inspected by me.", "凡是进这个家的袋子，都得先经过我的检查。"),
	}},
	{prose.Words(`shy|timid|nervous|cautious`, `胆小|害羞|怕生|怂`), lines{
		say("The world is rather large, but it looks friendly from behind your legs.", "世界有点大，不过从你腿后面望出去，它就和气多了。"),
	}},
	{prose.Words(`brave|bold|protective|guard\w*|fearless`, `勇敢|胆大|护家|看家`), lines{
		say("The doorbell has not got past me yet, and it never will.", "门铃从来没能闯过我这一关，以后也休想。"),
	}},
	{prose.Words(`chatty|talkative|vocal|loud|noisy`, `话痨|话多|爱叫`), lines{
		say("This is the short version; the rest I shall deliver out loud.", "这只是简短版，剩下的我会当面大声讲给你听。"),
	}},
}

var (
	dogMusings = lines{
		say("My nose reports that today smells promising.", "我的鼻子报告说，今天闻起来很有希望。"),
		say("I keep a wag in reserve that is only for you.", "我留着一种特别的摇尾巴方式，只给你看。"),
		say("I have been thinking about who the good dog is, and I have a theory.", "我一直在琢磨到底谁是乖狗狗，现在已经有点头绪了。"),
		say("My ears are on duty, listening for your voice.", "我的耳朵已经上岗，专门负责收听你的声音。"),
		say("I am told that I am not a lap dog, but I remain open to persuading you.", "听说我不该老往人腿上挤，但我还想再争取一下。"),
	}
	catMusings = lines{
		say("I am sending you a slow blink, and you know what that means.", "我正朝你慢慢眨眼睛，你知道那是什么意思。"),
		say("The windowsill needs supervising, and I have volunteered.", "窗台需要有人监督，我已经主动报名了。"),
		say("Any box that arrives is mine; you may keep the contents.", "送来的纸箱都归我，里面的东西可以留给你。"),
		say("My purr is warmed up and ready when you are.", "我的小呼噜已经预热好了，随时等你来听。"),
		say("Things near the edge of the table should consider themselves warned.", "桌子边上的那些东西，我已经提醒过它们了。"),
	}
)
