package voice

import "satchel/internal/puppal"

var sombreGreetings = map[puppal.Mood]lines{
	puppal.Subdued: {
		say("Good morning. I am speaking softly today.", "早上好。今天我想小声一点说话。"),
		say("Morning, you. Yesterday was a bit of a mixed day.", "早安。昨天过得有一点起伏。"),
		say("Hello. Could we start this morning gently?", "你来啦。今天早上，我们慢慢开始好不好？"),
	},
	puppal.Unwell: {
		say("Good morning. I have something serious to tell you.", "早上好。我有件要紧的事想告诉你。"),
		say("Morning. Please read this slowly, because it matters.", "早安。这些话很重要，请你慢慢看。"),
		say("It's me. I would like you to know how yesterday went.", "是我。我想让你知道昨天的情况。"),
		say("Hello, my person. Yesterday was not an easy day.", "我的家人，昨天过得不太轻松。"),
	},
	puppal.Wistful: {
		say("Good morning. Are you there? It is only me.", "早上好。你在吗？是我呀。"),
		say("Hello, my faraway-feeling person.", "早安，我那个好像有点远的人。"),
		say("Morning. I have been looking out for you.", "早呀。我一直在留意你的动静。"),
		say("It's me, with a small sigh and a good morning.", "是我，带着一声小小的叹气，来和你说早安。"),
	},
}

var farewells = map[puppal.Mood]lines{
	puppal.Cheerful: {
		say("Now go and have a day as lovely as I am!", "好啦，祝你今天过得像我一样可爱！"),
		say("Let's make today a good day too!", "今天也一起过成好日子吧！"),
		say("Sending you my best face for the road!", "把我最好看的表情送给你，带着它出发吧！"),
		say("That is all the news. Cuddles are now being accepted!", "播报完毕，现在开始接受抱抱！"),
		say("Love you from nose to tail!", "从鼻尖到尾巴尖，我都爱你！"),
	},
	puppal.Calm: {
		say("Take today gently, and think of me now and then.", "今天慢慢来，偶尔想一想我就好。"),
		say("That is all for now. You know where to find me.", "就先说到这里，你知道去哪里找我。"),
		say("Go well today; I will mind things here.", "愿你今天顺顺利利，这里有我看着呢。"),
		say("Save me a little of your day, will you?", "把你的今天留一小段给我，好吗？"),
		say("Yours, as ever, with a paw on top.", "永远是你的小家伙，在此按上一个爪印。"),
	},
	puppal.Subdued: {
		say("Please keep an extra eye on me today.", "今天请多留意我一点，好吗？"),
		say("Look in on me today, and see how I seem to you.", "今天来看看我吧，看看我的样子怎么样。"),
		say("A little extra attention today would mean a lot.", "今天多给我一点关心，我会记在心里的。"),
	},
	puppal.Unwell: {
		say("If you have not yet, please call my vet about it.", "如果还没有联系兽医，请今天替我问一问。"),
		say("Please watch me closely, and talk to my vet today.", "请仔细留意我，今天也和兽医说一说。"),
		say("I cannot phone the vet myself, so please do it for me.", "我自己不会给兽医打电话，请你帮我打吧。"),
	},
	puppal.Wistful: {
		say("Will you take a picture of me today? I will hold still, nearly.", "今天给我拍张照好吗？我保证尽量不乱动。"),
		say("If you find a moment today, I am ready for my photo.", "今天要是有空，我随时都准备好上镜。"),
		say("Just a little photo today, and I will know you thought of me.", "今天只要一张小小的照片，我就知道你想起我了。"),
	},
}

// daydreams suit any good day.
var daydreams = lines{
	say("I do not know what a calendar is, but I like every day that has you in it.", "我不懂什么是日历，只知道有你的每一天我都喜欢。"),
	say("Somewhere there is a patch of sunlight with my name on it.", "这世上的某个角落，一定有一块阳光写着我的名字。"),
	say("You seem to do a great deal of work for someone who could be stroking me.", "你明明可以来摸摸我，却总有那么多别的事要忙。"),
	say("I may have put a little fur on your clothes, so that you have company.", "你的衣服上也许有我的几根毛，那是我派去陪你的。"),
	say("Of all the people in the world, I still think I picked well.", "世界上有那么多人，我到现在都觉得自己挑得真准。"),
	say("I understand more than I let on, especially the nice parts.", "其实我听得懂的比你以为的多，尤其是夸我的那些。"),
	say("My plans for today are flexible, as long as they include you.", "我今天的计划很灵活，只要里面有你就行。"),
}

// longings suit an empty day.
var longings = lines{
	say("I wonder what people do all day in those little glowing screens.", "我常常在想，人类整天在那块发光的小屏幕里忙些什么。"),
	say("Every footstep sounds a little like yours when I am hoping.", "心里盼着的时候，每一阵脚步声听起来都有点像你。"),
	say("I am not cross. I only like it better when we have a page together.", "我没有生气，只是更喜欢有我们俩的那些页。"),
	say("Busy days happen, and I hope somebody patted you on the head.", "忙碌的日子总是有的，希望也有人摸了摸你的头。"),
	say("I would have written it myself, but paws are poor at holding pens.", "我本来想自己写日记的，可惜爪子握不住笔。"),
}

// comforts suit any sombre day.
var comforts = lines{
	say("I cannot always say how I feel, so I am glad that you look.", "我没法把感觉都说出来，还好有你一直看着我。"),
	say("You know me better than anyone else does.", "在这个世界上，没有谁比你更了解我。"),
	say("The sound of your voice is my favourite kind of blanket.", "你的声音，是我最喜欢的那条小毯子。"),
	say("Whatever today brings, I would like to be near you for it.", "不管今天会怎么样，我都想离你近一些。"),
	say("A soft corner and a kind word go a long way with me.", "一个软软的角落，一句轻轻的话，对我都很重要。"),
	say("Even a quiet moment with you is precious to me.", "哪怕只是安安静静地和你待一会儿，对我来说也很珍贵。"),
	say("I trust you, as I always have.", "我相信你，就像一直以来那样。"),
	say("Thinking of you makes the room feel warmer.", "只要想到你，屋子里就好像暖和了一点。"),
}
