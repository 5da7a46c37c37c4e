package lang

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Language{
		"en": English, "en_GB.UTF-8\r\n": English, "English": English, "zh-Hans-CN": Chinese, "ZH": Chinese, "中文": Chinese,
		"": "", "fr": "", "zha": "",
	} {
		if got, ok := Parse(text); got != want || ok != (want != "") {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, ok, want)
		}
	}
}

func TestWording(t *testing.T) {
	ate := T("%s ate %s", "%s吃了%s", "Mochi", T("dinner", "晚饭"))
	for _, c := range [][2]string{
		{ate.In(English), "Mochi ate dinner"},
		{ate.In(Chinese), "Mochi吃了晚饭"},
		{ate.In(""), "Mochi ate dinner"},
		{Text{"100%", "全部"}.In(English), "100%"},
		{English.Format("said %s", "说%s", "100%d"), "said 100%d"},
		{English.List([]string{"a", "b"}), "a, b"},
		{Chinese.List([]string{"甲", "乙"}), "甲、乙"},
		{English.Sentences("", "One.", "", "Two.", ""), "One. Two."},
		{Chinese.Sentences("一。", "", "二。"), "一。二。"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
