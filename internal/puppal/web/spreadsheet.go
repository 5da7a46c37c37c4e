package web

import (
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"satchel/internal/puppal/archive"
	"satchel/internal/puppal/say"
	"satchel/internal/puppal/store"
)

// spreadsheet sends all of a pet's check-ins as CSV, newest first.
func (v *visit) spreadsheet() error {
	v.download("text/csv; charset=utf-8", strings.TrimSuffix(archive.FileName(v.pet, v.now), ".zip")+".csv")
	fmt.Fprint(v.w, "\uFEFF") // by which Excel knows UTF-8
	sheet := csv.NewWriter(v.w)
	sheet.UseCRLF = true
	write := func(row []string, err error) {
		for i := range row {
			row[i] = inert(row[i])
		}
		if err == nil {
			err = sheet.Write(row)
		}
		if err != nil {
			v.abort(err)
		}
	}
	write(strings.Split(v.l.Pick(
		"Time,Time zone,Pet,By,Photo,Posture,Expression,Surroundings,Concern score,Severity,Findings,Activities,Weight (kg),Note,Message",
		"时间,时区,宠物,记录人,照片,姿势,表情,环境,异常分,程度,发现,活动,体重（公斤）,留言,消息"), ","), nil)
	for c, err := range v.home.EachCheckIn(v.ctx, store.CheckInQuery{PetID: v.pet.ID}) {
		write(v.entry(c).row(), err)
	}
	sheet.Flush()
	return nil
}

func (e entry) row() []string {
	var hasPhoto, posture, expression, environment, score, weight string
	if e.Photo != nil {
		hasPhoto = e.l.Pick("yes", "有")
	}
	if o := e.Observation(); o != nil {
		posture, expression, environment = say.Posture(e.l, o.Posture), say.Expression(e.l, o.Expression), say.Environment(e.l, o.Environment)
	}
	if e.Result.Score != nil {
		score = fmt.Sprint(say.Points(*e.Result.Score))
	}
	if kg := e.Reading().WeightKg; kg != nil {
		weight = fmt.Sprint(*kg)
	}
	return []string{
		e.TakenAt.In(e.Pet.Zone()).Format(time.DateTime), e.Pet.Timezone, e.Pet.Name, e.Author(), hasPhoto, posture, expression, environment,
		score, severity(e.l, e.Result.Severity), say.Findings(e.l, e.Result.Findings), e.Done(), weight, e.Note, e.Text(),
	}
}

// inert keeps a spreadsheet from reading text as a formula: at the start of a cell, or
// where one would start in a program that splits at semicolons, tabs or line ends.
func inert(text string) string {
	var safe strings.Builder
	start := true
	for _, r := range text {
		plain := norm.NFKC.String(string(r))
		if start && strings.ContainsAny(plain, "=+-@") {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		start = strings.ContainsRune(";\t\r\n", r) || start && (plain == " " || r == '"')
	}
	return safe.String()
}
