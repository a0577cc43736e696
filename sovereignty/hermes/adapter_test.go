package hermes_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sovereignty-go/protocol/internal/fakesecret"
	"github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/hermes"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

const private = "The guarantor of Marguerite Okonkwo withdrew on Friday, so her statement bounced"

var summaryOnly = &sovereignty.Policy{PolicyID: "team", TrustedVerifierIDs: []string{"laptop"}, MaxExposure: sovereignty.ClassSummary}

// parrot answers with the first line that it was given.
func parrot(_ context.Context, task lane.Task) (lane.Answer, error) {
	line, _, _ := strings.Cut(string(task.Inputs[0].Text), "\n")
	if task.Progress != nil {
		task.Progress(1, 2)
	}
	return lane.Answer{Output: []byte(strconv.Quote("It says: " + line))}, nil
}

func write(t testing.TB, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

// open makes an adapter. By default its model is parrot, and its folder has notes.txt.
func open(t testing.TB, config hermes.Config) *hermes.Adapter {
	if config.Lane.Model == nil {
		config.Lane.Model = lane.ModelFunc(parrot)
	}
	if config.Folders == nil {
		config.Folders = []string{t.TempDir()}
		write(t, filepath.Join(config.Folders[0], "notes.txt"), long)
	}
	adapter, err := hermes.New(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, adapter.Close()) })
	return adapter
}

var long = private + "\n" + strings.Repeat("Another line of the same private notes.\n", 300)

func TestFileStaysLocal(t *testing.T) {
	public, key, _ := ed25519.GenerateKey(nil)
	var verifiers sovereignty.VerifierKeys
	require.NoError(t, verifiers.Add("laptop", public))
	var lines bytes.Buffer
	adapter := open(t, hermes.Config{Lane: lane.Config{VerifierID: "laptop", Signer: key, Policy: summaryOnly}, Record: hermes.TelemetryTo(&lines)})

	report, err := adapter.Route(t.Context(), hermes.Call{Path: "notes.txt"})
	require.NoError(t, err)
	assert.JSONEq(t, `"It says: [quote removed]"`, string(report.Packet.LocalOutput))
	assert.Equal(t, sovereignty.EvidenceVerified, sovereignty.Validator{Policy: summaryOnly, Keys: &verifiers}.CheckPacket(report.Packet).Evidence)
	assert.Equal(t, sovereignty.ClassSummary, report.Measured.Classification)
	document, _ := report.Packet.MarshalJSON()
	saved := int64(lane.EstimateTokens(long) - lane.EstimateTokens(string(document)))
	assert.Equal(t, sovereignty.AvoidedTokens{Actual: saved}, report.Compatibility.AvoidedTokens)
	recorded, err := sovereignty.Parse[sovereignty.Telemetry](lines.Bytes())
	require.NoError(t, err)
	assert.Equal(t, report.Packet.PacketID, recorded.PacketID)
	assert.Equal(t, saved, recorded.TokenAccounting.KeptLocal)

	_, err = adapter.Route(t.Context(), hermes.Call{Text: long})
	assert.ErrorIs(t, err, lane.ErrBlocked, "the policy allows no raw exposure")
}

func TestInlineTextWasSeen(t *testing.T) {
	report, err := open(t, hermes.Config{}).Route(t.Context(), hermes.Call{Text: long, Instruction: "Be brief."})
	require.NoError(t, err)
	assert.Equal(t, sovereignty.Exposure{Classification: sovereignty.ClassRaw, TrustModel: sovereignty.CallerAttested}, report.Packet.Exposure)
	assert.Nil(t, report.Measured)
	assert.Equal(t, new(true), report.Compatibility.RawContextSeenByCloud)
	assert.Zero(t, report.Compatibility.Actual)
	assert.Positive(t, report.Compatibility.Potential)
	assert.Zero(t, report.Telemetry.TokenAccounting.KeptLocal)
	assert.Equal(t, sovereignty.ExposureCallerAttested, report.Telemetry.StatusFields.Exposure)
}

func TestInstructionsNeedLeave(t *testing.T) {
	var given lane.Task
	config := hermes.Config{Lane: lane.Config{Model: lane.ModelFunc(func(ctx context.Context, task lane.Task) (lane.Answer, error) {
		given = task
		return parrot(ctx, task)
	})}}
	for _, call := range []hermes.Call{{Path: "notes.txt", Instruction: "In French."}, {Path: "notes.txt", Action: lane.Classify, Labels: []string{"a"}}} {
		given, config.AllowInstructions = lane.Task{}, false
		_, err := open(t, config).Route(t.Context(), call)
		require.ErrorContains(t, err, "no instruction or labels")
		assert.Empty(t, given.Inputs)
		config.AllowInstructions = true
		_, err = open(t, config).Route(t.Context(), call)
		require.NoError(t, err)
		assert.Equal(t, call.Instruction, given.Instruction)
		assert.Equal(t, call.Labels, given.Labels)
	}
}

func TestErrorsRepeatNothing(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "okonkwo")
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write([]byte(long))
	require.NoError(t, packer.Close())
	for name, text := range map[string]string{"ok": private, "big": long, "big.gz": packed.String(), "latin": private + "\xe9", "empty": " ", "x.pdf": "%PDF-1.7 " + private} {
		write(t, filepath.Join(folder, "okonkwo-"+name), text)
	}
	failing := func(answer lane.Answer, err error) hermes.Config {
		return hermes.Config{Lane: lane.Config{Model: lane.ModelFunc(func(context.Context, lane.Task) (lane.Answer, error) { return answer, err })}}
	}
	for _, c := range []struct {
		file, says string
		config     hermes.Config
	}{
		{"absent", "no such file", hermes.Config{}},
		{"big", "limit of 1000 bytes", hermes.Config{}},
		{"big.gz", "limit of 1000 bytes", hermes.Config{}},
		{"latin", "not UTF-8", hermes.Config{}},
		{"empty", "is empty", hermes.Config{}},
		{"x.pdf", "PDF or Office", hermes.Config{}},
		{"ok", "server_error", failing(lane.Answer{}, errors.New(private))},
		{"ok", "bad_answer", failing(lane.Answer{Output: fmt.Appendf(nil, `{%q:1,%[1]q:2}`, private)}, nil)},
		{"ok", "policy_blocked", failing(lane.Answer{Output: fmt.Appendf(nil, `{%q:1}`, private)}, nil)},
		{"ok", "cannot be recorded", hermes.Config{Record: func(hermes.Report) error { return errors.New(folder) }}},
	} {
		c.config.Folders, c.config.MaxBytes = []string{folder}, 1000
		report, err := open(t, c.config).Route(t.Context(), hermes.Call{Path: filepath.Join(folder, "okonkwo-"+c.file)})
		require.ErrorContains(t, err, c.says)
		assert.NotContains(t, strings.ToLower(err.Error()), "okonkwo")
		assert.Zero(t, report)
	}
	for _, folders := range [][]string{nil, {""}, {folder, filepath.Join(folder, "absent")}, {filepath.Join(folder, "okonkwo-ok")}} {
		_, err := hermes.New(hermes.Config{Lane: lane.Config{Model: lane.ModelFunc(parrot)}, Folders: folders})
		require.ErrorContains(t, err, "allowed folder")
		assert.NotContains(t, err.Error(), "okonkwo")
	}
}

func BenchmarkRoute(b *testing.B) {
	for _, size := range []int{4 << 10, 4 << 20} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			var text strings.Builder
			for i := 0; text.Len() < size; i++ {
				fmt.Fprintf(&text, "request %d from customer %x took longer than it should\n", i, i*7919)
			}
			folder := b.TempDir()
			write(b, filepath.Join(folder, "app.log"), text.String()+fakesecret.Expand("«ghp_:36»"))
			adapter := open(b, hermes.Config{Folders: []string{folder}})
			for b.Loop() {
				_, err := adapter.Route(b.Context(), hermes.Call{Path: "app.log"})
				require.NoError(b, err)
			}
		})
	}
}
