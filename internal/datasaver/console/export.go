package console

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"satchel/internal/datasaver"
	"satchel/internal/datasaver/ledger"
)

// Export writes the whole ledger, as CSV or as a JSON array.
func Export(w io.Writer, saver *datasaver.Saver, asJSON bool) error {
	_, _ = saver.Current() // which completes the ledger; no setting matters here
	write, out := writeCSV, bufio.NewWriter(w)
	if asJSON {
		write = writeJSON
	}
	if err := saver.Ledger.View(saver.Now(), func(tx *ledger.Tx) { write(out, tx.Rows()) }); err != nil {
		return err
	}
	return out.Flush() // which reports any failed write
}

func writeJSON(out *bufio.Writer, rows iter.Seq[ledger.Row]) {
	fmt.Fprint(out, "[")
	separator := ""
	for r := range rows {
		text, _ := json.Marshal(r) // a row is plain values
		fmt.Fprintf(out, "%s\n%s", separator, text)
		separator = ","
	}
	fmt.Fprint(out, "\n]\n")
}

func writeCSV(out *bufio.Writer, rows iter.Seq[ledger.Row]) {
	table := csv.NewWriter(out)
	defer table.Flush()
	_ = table.Write(strings.Fields("time day host session category source detail received sent method charged calls"))
	for r := range rows {
		at := ""
		if !r.At.IsZero() {
			at = r.At.Format(time.RFC3339)
		}
		_ = table.Write([]string{
			at, cell(string(r.Day)), r.Host, cell(r.Session), cell(string(r.Category)), cell(r.Source), cell(r.Detail),
			strconv.FormatInt(r.Received, 10), strconv.FormatInt(r.Sent, 10), string(r.Method), strconv.FormatBool(r.Charged), strconv.Itoa(r.Calls),
		})
	}
}

// cell keeps a spreadsheet from running text as a formula, even one that
// starts a new cell at each semicolon, as in much of Europe.
func cell(text string) string {
	parts := strings.Split(ledger.OneLine(text), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
