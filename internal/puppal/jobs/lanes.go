package jobs

import (
	"runtime"
	"time"

	"satchel/internal/puppal"
	"satchel/internal/puppal/model"
)

// A lane is a queue with workers of its own, so that a hanging model delays no alert.
type lane struct {
	name           string
	workers, tries int
	timeout        time.Duration
	longestWait    time.Duration // between tries
}

// Photos and alerts are tried for days, and a model, which costs money, for about two.
var (
	photoLane  = lane{"photos", runtime.GOMAXPROCS(0), 300, 4 * time.Minute, time.Hour}
	alertLane  = lane{"alerts", 8, 900, 2 * time.Minute, 5 * time.Minute}
	visionLane = lane{"vision", 4, 18, model.MaxTimeout + time.Minute, 6 * time.Hour}
	proseLane  = lane{"prose", 4, 10, 2*model.MaxTimeout + time.Minute, time.Hour}
	memoryLane = lane{"memory", 1, 100, time.Minute, time.Hour}

	lanes = []lane{photoLane, alertLane, visionLane, proseLane, memoryLane}
)

func laneOf(kind puppal.TaskKind) lane {
	switch kind {
	case puppal.DevelopPhoto:
		return photoLane
	case puppal.Deliver:
		return alertLane
	case puppal.ObservePhoto, puppal.ReadNote:
		return visionLane
	case puppal.WriteVoice, puppal.WriteHandbook:
		return proseLane
	}
	return memoryLane
}

// wait returns how long to wait after a number of failed tries: 1, 3, 9 seconds and so on.
func (l lane) wait(tries int) time.Duration {
	wait := time.Second
	for ; tries > 1 && wait < l.longestWait; tries-- {
		wait *= 3
	}
	return min(wait, l.longestWait)
}
