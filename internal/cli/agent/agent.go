// Package agent lets hosts join the cluster, lists them, and shuts them out.
package agent

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"

	"sluice/internal/cli"
	"sluice/internal/cli/table"
	"sluice/internal/cli/token"
	"sluice/internal/getopt"
	"sluice/openapi/sluicev1"
)

// Main runs sluice agent.
func Main(call *cli.Call) error {
	var request sluicev1.JoinTokenRequest
	var login bool
	words, err := call.Parse(getopt.Table{
		Usage: "token (--nodes LIST | --login) [OPTION]... | list | revoke ID...",
		About: "Make a token with which hosts join the cluster, list those that have, or shut one out.",
		Options: []getopt.Option{
			{Short: 'w', Long: "nodes", Value: "LIST", Help: "The node names that may be taken with it.", Set: getopt.Text(&request.Nodes)},
			{Long: "login", Help: "Make it for login hosts, which serve no node.", Set: getopt.Flag(&login)},
			{Long: "trusted", Help: "Let the hosts speak for any user, root included.", Set: getopt.Flag(&request.Trusted)},
			{Long: "dynamic", Help: "Let the hosts create those of the nodes that do not exist.", Set: getopt.Flag(&request.Dynamic)},
			{Short: 'l', Long: "lifespan", Value: "TIME", Set: getopt.Parsed(&request.Lifespan, token.ParseLifespan),
				Help: `How long hosts can join with it: seconds, a duration such as 12h, or "unlimited". The default is 1h.`},
		},
	})
	if err != nil {
		return err
	}
	ctx := context.Background()
	client, err := call.Client()
	switch {
	case err != nil:
		return err
	case len(words) == 1 && words[0] == "token":
		if login == (request.Nodes != "") {
			return errors.New("give either --nodes or --login")
		}
		request.Role = table.Choose(login, "login", "node")
		made, err := cli.Decode[sluicev1.Token](client.CreateJoinToken(ctx, request))
		if err == nil {
			fmt.Fprintln(call.Stdout, made.Token)
		}
		return err
	case login || request != sluicev1.JoinTokenRequest{}:
		return errors.New("only token takes options")
	case len(words) == 1 && words[0] == "list":
		return list(ctx, call, client)
	case len(words) > 1 && words[0] == "revoke":
		for _, id := range words[1:] {
			if err := cli.Discard(client.RevokeAgent(ctx, id)); err != nil {
				call.Fail(err)
			}
		}
		return nil
	}
	return errors.New(`give "token", "list" or "revoke ID"`)
}

func list(ctx context.Context, call *cli.Call, client *sluicev1.Client) error {
	reply, err := cli.Decode[sluicev1.AgentList](client.ListAgents(ctx))
	if err != nil {
		return err
	}
	columns := tabwriter.NewWriter(call.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "ID\tHOST\tROLE\tTRUSTED\tJOINED\tEXPIRES\tNODES")
	for _, a := range reply.Agents {
		fmt.Fprintf(columns, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", a.ID, a.Host, a.Role, table.Choose(a.Trusted, "yes", "no"),
			table.Time(a.JoinTime, ""), table.Time(a.ExpireTime, ""), a.Nodes)
	}
	return columns.Flush()
}
