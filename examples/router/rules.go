package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sov "github.com/sovereignty-go/protocol/sovereignty"
	"github.com/sovereignty-go/protocol/sovereignty/lane"
)

// chooseModel returns the lane's model, and a sentence on what it is. The
// proposals always come from the rules, so that each step has one to show.
func chooseModel(server lane.Server) (lane.Model, string) {
	if server.URL == "" {
		return lane.ModelFunc(byRules), "No --model-url was given, so a few rules stand in for a model."
	}
	client := must(lane.NewClient(server))
	return lane.ModelFunc(func(ctx context.Context, task lane.Task) (lane.Answer, error) {
		answer, err := client.Answer(ctx, task)
		rules, _ := byRules(ctx, task)
		answer.Proposals = rules.Proposals
		return answer, err
	}), "The model " + server.Model + " writes the summary, and a few rules make the proposals."
}

// byRules blames the service that logged the most errors.
func byRules(_ context.Context, task lane.Task) (lane.Answer, error) {
	counts, worst := map[string]int{}, ""
	for line := range strings.Lines(string(task.Inputs[0].Text)) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == "ERROR" {
			if counts[words[2]]++; counts[words[2]] > counts[worst] {
				worst = words[2]
			}
		}
	}
	object := func(name, value string) []byte { return must(json.Marshal(map[string]string{name: value})) }
	propose := func(effect string, payload []byte) sov.Proposal {
		return sov.Proposal{EffectType: effect, Tool: "ops", Intent: "End the incident.", Target: object("service", worst), Payload: payload, Risk: sov.RiskMedium}
	}
	return lane.Answer{
		Output:    object("summary", fmt.Sprintf("Errors came from %d services, %d of them from %s.", len(counts), counts[worst], worst)),
		Proposals: []sov.Proposal{propose("restart_service", nil), propose("create_issue", object("title", "Repeated errors in "+worst))},
	}, nil
}
