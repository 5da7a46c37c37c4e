package web

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"os"

	"satchel/internal/puppal"
	"satchel/internal/puppal/archive"
)

// maxImport is about twenty years of two photos a day. The command has no such limit.
const maxImport = 8 << 30

// download makes the response a file to save.
func (v *visit) download(mediaType, name string) {
	v.w.Header().Set("Content-Type", mediaType)
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// abort breaks off a download that failed, so that a part is not taken for the whole.
func (v *visit) abort(err error) {
	if v.ctx.Err() == nil {
		v.Service.Log.Error("cannot finish a download", "route", v.r.Pattern, "error", err)
	}
	panic(http.ErrAbortHandler)
}

func (v *visit) export() error {
	v.download("application/zip", archive.FileName(v.pet, v.now))
	if _, err := archive.Export(v.ctx, v.Service, v.household.ID, v.pet.ID, v.w, archive.Options{WithoutNotes: v.query("without_notes") != ""}); err != nil {
		v.abort(err)
	}
	return nil
}

func (v *visit) importPage() error { return v.showImport(filled()) }

func (v *visit) showImport(f form) error { return v.show("import", data{"Form": f}) }

func (v *visit) importPet() error {
	pet, err := v.receivePet()
	if err != nil {
		return v.again(err, v.showImport)
	}
	return v.goTo("/pets/"+pet.ID+"/profile?done=imported", nil)
}

// receivePet imports the upload, by way of a file since it may not fit in memory.
func (v *visit) receivePet() (pet puppal.Pet, err error) {
	if err := v.refuseInDemo(); err != nil {
		return pet, err
	}
	if v.r.ContentLength > maxImport {
		return pet, errLargeImport
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxImport)
	parts, err := v.r.MultipartReader()
	if err != nil {
		return pet, errBroken
	}
	upload, err := parts.NextPart()
	if err != nil {
		return pet, errBroken
	}
	file, err := os.CreateTemp("", "puppal-import-*.zip")
	if err != nil {
		return pet, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	size, err := io.Copy(file, upload)
	if _, unwritten := errors.AsType[*os.PathError](err); unwritten {
		return pet, err
	} else if err != nil {
		return pet, errBroken
	}
	done, err := archive.Import(v.ctx, v.Service, v.household.ID, file, size)
	return done.Pet, err
}

var errLargeImport = puppal.TooLarge.Refuse("", "That file is over %d GB. Import it with the puppal command instead.", "文件超过 %d GB，请改用 puppal 命令导入。", maxImport>>30)
