package puppal

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal/rules"
)

// fold returns typed text in lower case and normal width, without spaces.
func fold(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), "")
}

var clockPattern = regexp.MustCompile(
	`^(凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|早|晚)?(\d{1,2})(?:[:.h点时]?(\d\d|半)分?(?::00)?|[h点时])?(?:([ap])\.?m?\.?)?$`)

// ParseClock reads a time of day, such as 8:00, 0800, 8h, 6.30 pm or 晚上8点半.
func ParseClock(field, text string) (rules.Clock, error) {
	refusal := Invalid.Refuse(field, "%.40q is not a time of day. Write it like 08:00 or 6:30 pm.", "%.40q 不是有效的时间，请写成 08:00 或 晚上6点半 这样。", text)
	parts := clockPattern.FindStringSubmatch(strings.NewReplacer("noon", "12:00", "midnight", "0:00").Replace(fold(text)))
	if parts == nil {
		return "", refusal
	}
	hour, _ := strconv.Atoi(parts[2])
	minute, _ := strconv.Atoi(strings.Replace(parts[3], "半", "30", 1))
	if hour > 24 || minute > 59 || hour == 24 && minute > 0 || parts[4] == "a" && hour > 12 {
		return "", refusal
	}
	switch period := parts[1] + parts[4]; {
	case hour == 12 && (period == "a" || period == "凌晨" || strings.HasPrefix(period, "晚")):
		hour = 0
	case hour < 12 && (period == "p" || period == "下午" || strings.Contains(period, "晚")), hour < 6 && period == "中午":
		hour += 12
	}
	return rules.Clock(fmt.Sprintf("%02d:%02d", hour%24, minute)), nil
}

var weightPattern = regexp.MustCompile(`^(\d*[.,]?\d+)(\D*?)s?\.?$`)

var kilograms = map[string]float64{
	"": 1, "kg": 1, "kilo": 1, "kilogram": 1, "公斤": 1, "千克": 1, "斤": 0.5,
	"g": 0.001, "gram": 0.001, "克": 0.001, "lb": 0.45359237, "pound": 0.45359237, "磅": 0.45359237,
}

// ParseWeight reads a weight, such as 12.5, 12,5 kg, 27 lb or 25斤, in kilograms.
func ParseWeight(field, text string) (float64, error) {
	parts := weightPattern.FindStringSubmatch(fold(text))
	if parts == nil || kilograms[parts[2]] == 0 {
		return 0, Invalid.Refuse(field, "%.40q is not a weight. Write it like 12.5 kg or 27 lb.", "%.40q 不是有效的体重，请写成 12.5 公斤 或 25 斤 这样。", text)
	}
	number, unit := strings.Replace(parts[1], ",", ".", 1), kilograms[parts[2]]
	if _, decimals, _ := strings.Cut(number, "."); unit == kilograms["g"] && len(decimals) == 3 {
		unit = 1 // the mark in 4,200 g separates thousands
	}
	value, _ := strconv.ParseFloat(number, 64)
	kg := math.Round(value*unit*1000) / 1000
	var c Checker
	c.Weight(field, kg)
	return kg, c.Err
}

// ParseSpecies reads "dog" or "cat", in either language.
func ParseSpecies(text string) (rules.Species, error) {
	switch fold(text) {
	case "dog", "puppy", "狗", "狗狗", "犬":
		return rules.Dog, nil
	case "cat", "kitten", "猫", "猫咪", "貓":
		return rules.Cat, nil
	}
	return "", Invalid.Refuse("species", "PupPal knows dogs and cats, not %.40q. Use dog or cat.", "PupPal 只支持狗和猫，不支持 %.40q。", text)
}

// ParseZone returns the IANA name of a time zone that may be typed in another
// case or with spaces.
func ParseZone(text string) (string, error) {
	name := strings.ReplaceAll(strings.Join(strings.Fields(text), "_"), "_/_", "/")
	titled := []byte(strings.ToLower(name))
	for i, b := range titled {
		if 'a' <= b && b <= 'z' && (i == 0 || strings.IndexByte("/_-", titled[i-1]) >= 0) {
			titled[i] -= 'a' - 'A'
		}
	}
	// The likeliest right spelling goes first, as some systems open a zone's file in any case.
	spellings := []string{string(titled), name}
	if !strings.Contains(name, "/") {
		spellings = append([]string{strings.ToUpper(name)}, spellings...)
	}
	for _, spelling := range spellings {
		if _, err := time.LoadLocation(spelling); err == nil && spelling != "" && spelling != "Local" {
			return spelling, nil
		}
	}
	return "", Invalid.Refuse("timezone", "%.60q is not a time zone. Use a name like Europe/Berlin or Asia/Shanghai.", "%.60q 不是有效的时区，请使用 Asia/Shanghai 这样的名称。", text)
}
