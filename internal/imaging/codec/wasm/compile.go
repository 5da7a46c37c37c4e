package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/klauspost/compress/gzip"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"satchel/internal/settings"
)

// A program is machine code and the runtime that can start it.
type program struct {
	runtime wazero.Runtime
	code    wazero.CompiledModule
}

// load compiles a module, through the cache if that works.
func load(name string, gzipped []byte) (program, error) {
	reader, err := gzip.NewReader(bytes.NewReader(gzipped))
	if err != nil {
		return program{}, err
	}
	binary, err := io.ReadAll(reader)
	if err != nil {
		return program{}, err
	}
	if root := settings.CacheDir("wasm"); root != "" {
		if compiled, err := compileCached(filepath.Join(root, name), binary); err == nil {
			return compiled, nil
		}
	}
	return compile(binary, wazero.NewRuntimeConfig())
}

func compile(binary []byte, config wazero.RuntimeConfig) (program, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	machine := wazero.NewRuntimeWithConfig(ctx, config.WithDebugInfoEnabled(false))
	code, err := machine.CompileModule(ctx, binary)
	if err == nil {
		_, err = wasi.Instantiate(ctx, machine)
	}
	if err != nil {
		return program{}, errors.Join(err, machine.Close(ctx))
	}
	return program{machine, code}, nil
}

// compileCached keeps the machine code in dir, a folder of the module's own.
// wazero checks the code that it reads back but not the table of entry points, so
// the folder is trusted only while it matches a checksum kept beside it.
func compileCached(dir string, binary []byte) (program, error) {
	sumFile := dir + ".crc32"
	recorded, _ := os.ReadFile(sumFile) // a missing sum matches no code
	if !bytes.Equal(recorded, checksum(dir)) {
		if err := os.RemoveAll(dir); err != nil {
			return program{}, err
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return program{}, err
	}
	compiled, err := compile(binary, wazero.NewRuntimeConfig().WithCompilationCache(cache))
	if err != nil {
		return program{}, err
	}
	if sum := checksum(dir); !bytes.Equal(sum, recorded) {
		_ = os.WriteFile(sumFile, sum, 0o600) // at worst the next process compiles again
	}
	return compiled, nil
}

// checksum covers the contents of every readable file under dir.
func checksum(dir string) []byte {
	hash := crc32.NewIEEE()
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(hash, file)
		return err
	})
	return fmt.Appendf(nil, "%08x\n", hash.Sum32())
}
