# Model-labelled. Remarks and idle questions that need no skill of any library. The benchmark sets have none in
# Chinese, and none for their large libraries. Those in eval/cases are others, and are never fitted on.
negative: [
  你今天过得好吗, 我有点困了, 外面好冷啊, 我刚吃完饭, 好无聊啊, 你真聪明, 哎呀说错了, 行吧就这样, 太厉害了吧, 我先去开个会,
  你喜欢猫还是狗, 你会做梦吗, 你觉得幸福是什么, 为什么人会打哈欠, 鱼会不会睡觉, 月亮上真的有兔子吗, 世界上有鬼吗,
  先有鸡还是先有蛋, 诸葛亮和司马懿谁更聪明, 李白为什么爱喝酒, 孙悟空打得过二郎神吗, 古人夏天怎么过的, 企鹅为什么不会飞,
  我妈又催我结婚了, 同事老爱抢功劳真气人, 我好像喜欢上她了, 长大以后朋友越来越少, 今天被老板夸了, 我是不是太懒了,
  小时候的夏天真好, 周末只想躺着, 又到周一了唉, 我家猫把杯子打碎了, 刚才差点摔一跤, 排队排得腿都酸了, 下班啦,
  粽子你站甜的还是咸的, 香菜为什么有人讨厌, 榴莲到底好不好吃, 切洋葱为什么流眼泪, 鞋带老是松开怎么办, 打嗝停不下来咋整,
  蚊子为什么总咬我, 头发睡翘了怎么压下去, 袜子总是少一只, 怎么跟人吵架不输, 怎样才能不害羞, 你猜我在想什么, 夸夸我吧,
  给我出个谜语, 学一声猫叫, 假装你是我的老同学, 说个绕口令, 中秋快乐, 生日快乐呀, 对不起我刚才态度不好, 明白了，原来如此,
  这样写不太对吧, 还是用刚才那个版本, 这个变量没用到, 把这两行换个顺序, 这里少了个括号, 先别改那个, 这个判断反了,
  你刚才改了哪里, 为什么要这么写, 别加那么多注释, 参数名起得不好, 这一步我没看懂, 你漏了一种情况,
  我今天心情很好，因为昨天晚上睡得特别香，早上还赶上了车。, 你说人为什么明知道熬夜不好，却还是每天都舍不得睡觉呢？,
  我奶奶以前总说吃鱼会变聪明，现在想想她大概只是想让我多吃点。, 我也不知道该说什么，就是想找个人随便聊两句。,
  "what a day", "I'm back", "haha no way", "you're the best", "oops, wrong window", "brb, lunch", "fair enough",
  "I can't believe it's Friday", "my cat just sat on the keyboard", "I miss being a kid", "nobody gets me",
  "do you ever get bored", "what's your favourite colour", "would you rather fly or be invisible",
  "why do people yawn", "do fish sleep", "is a hot dog a sandwich", "who would win, a bear or a gorilla",
  "why did the Vikings stop raiding", "are ghosts real", "why do onions make me cry", "how do I stop hiccups",
  "my neighbour keeps borrowing my ladder", "my brother never calls me back", "I burnt the toast again",
  "how do I stop being so shy", "guess what I'm thinking", "say something nice", "talk like a cowboy",
  "happy birthday to me", "I see, that clears it up", "that's not what I meant", "go back to the first version",
  "swap those two lines", "you missed a bracket", "leave that part alone", "the condition is the wrong way round",
  "where did you put it", "why did you do it that way", "too many comments", "I don't follow that step",
  "I slept badly, the bus was late, and now it turns out that I left my lunch on the kitchen table.",
  "My grandmother always said that carrots help you see in the dark, and I believed her for twenty years."
]
