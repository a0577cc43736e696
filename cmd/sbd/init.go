package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sovereignty-go/protocol/dispatch"
	"github.com/sovereignty-go/protocol/dispatch/handoff"
	"github.com/sovereignty-go/protocol/internal/cli"
)

func initCommand(at *site) *cobra.Command {
	var (
		policyFile, cardFolder string
		samples                bool
		policy                 dispatch.PolicyFile
		cards                  []*dispatch.Card
	)
	create := at.run(creating, func(j job) error {
		if err := handoff.CreateSecret(at.secret); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		_, err := handoff.LoadSecrets(at.secret)
		if err == nil && samples {
			err = addSamples(j)
		}
		if err == nil && cardFolder != "" {
			err = applyCards(j, cards)
		}
		if err == nil && policyFile != "" {
			err = applyPolicy(j, policy)
		}
		if err == nil {
			j.Notef("%s is ready, and its keys are in %s. Next: sbd card-add, then sbd policy-add.", j.store, at.file(""))
		}
		return err
	})
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Create the database and its keys",
		Long: `Create the database and its keys. It is safe to run again.

The handoff secret is the file that POSITIF_HANDOFF_SECRET_FILE names, or else
handoff.secret beside the SQLite file. The other keys are kept in the same folder.
Nothing is allowed until you add cards and rules.`,
		Example: "  sbd init\n  sbd init --db fleet.db --policy policy.json --cards cards/",
		RunE: func(cmd *cobra.Command, args []string) error {
			err := at.resolve(cmd)
			if err == nil && policyFile != "" {
				policy, err = cli.Load(policyFile, dispatch.ParsePolicy)
			}
			if err == nil && cardFolder != "" {
				cards, err = loadCards(cardFolder)
			}
			if err == nil && !strings.ContainsAny(at.db, "=") && !strings.Contains(at.db, "://") {
				err = os.MkdirAll(filepath.Dir(at.db), 0o700)
			}
			if err != nil {
				return err
			}
			return create(cmd, args)
		},
	}
	cmd.Flags().StringVar(&policyFile, "policy", "", "replace the policy with the one in `FILE`")
	cmd.Flags().StringVar(&cardFolder, "cards", "", "add or replace the cards in `FOLDER`")
	cmd.Flags().StringVar(&at.audience, "audience", "", "the gate's `NAME`, which mandates are granted for (default sbd)")
	cmd.Flags().BoolVar(&samples, "samples", false, "add cards for Hermes and a read-only Codex, but no rules")
	return cmd
}

// addSamples leaves alone a card or a file that is there already.
func addSamples(j job) error {
	fleet, err := j.store.Fleet(j.ctx)
	if err != nil {
		return err
	}
	var cards []*dispatch.Card
	for _, sample := range []struct {
		card            dispatch.Card
		homeVar, config string
	}{
		{dispatch.Card{
			Name: "hermes", Description: "A general assistant", Transport: dispatch.ACP, Command: []string{"hermes", "acp"},
			Sensitivity: dispatch.SensitivityPrivileged, Handoff: true, Skills: skills("chat", "planning", "search"),
		}, "HERMES_HOME", "approvals:\n  mode: manual\n"},
		{dispatch.Card{
			Name: "codex", Description: "Reviews code, and changes nothing", Transport: dispatch.CLI,
			Command:     []string{"codex", "exec", "--skip-git-repo-check", "--sandbox", "read-only"},
			Sensitivity: dispatch.SensitivitySpend, Skills: skills("review", "explain"),
		}, "CODEX_HOME", ""},
	} {
		card, home := &sample.card, j.site.file(filepath.Join("agents", sample.card.Name))
		if fleet.Card(card.Name) != nil {
			continue
		}
		found, _ := exec.LookPath(card.Name) // applyCards warns of a program that is missing
		card.Command[0], card.Env = cmp.Or(found, "/usr/local/bin/"+card.Name), map[string]string{"HOME": home, sample.homeVar: home}
		if err := os.MkdirAll(home, 0o700); err != nil {
			return err
		}
		config := filepath.Join(home, "config.yaml")
		if _, err := os.Stat(config); err != nil && sample.config != "" {
			if err := os.WriteFile(config, []byte(sample.config), 0o600); err != nil {
				return err
			}
		}
		cards = append(cards, card)
	}
	return applyCards(j, cards)
}
