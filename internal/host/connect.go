package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mcpspec/mcpspec/internal/host/launch"
	"github.com/mcpspec/mcpspec/internal/json/jsonvalue"
	"github.com/mcpspec/mcpspec/internal/mcp/revision"
	"github.com/mcpspec/mcpspec/internal/mcp/session"
	"github.com/mcpspec/mcpspec/internal/step"
	"github.com/mcpspec/mcpspec/internal/suite"
	"github.com/mcpspec/mcpspec/internal/suite/scope"
	"github.com/mcpspec/mcpspec/internal/sys/process"
)

// open opens a session as a user. It is the caller's to keep or close.
func (p *Pool) open(ctx context.Context, s *server, user string, vars *scope.Scope, pin revision.Revision, client session.Client) (*step.Session, error) {
	endpoint, err := p.endpoint(s, user, vars)
	if err != nil {
		return nil, err
	}
	opened, err := session.Open(ctx, endpoint, pin, client)
	if err != nil {
		return nil, err
	}
	if pin == revision.Newest {
		p.newest = opened.Revision
	}
	s.reached, s.pin = true, pin
	return step.NewSession(opened), nil
}

// processOf returns the session of a user's process of a stdio server, which it starts if need be.
func (p *Pool) processOf(ctx context.Context, s *server, user string, vars *scope.Scope) (*step.Session, error) {
	key := sessionKey{s.handshake, user, p.inputs(user, vars)}
	if s.sessions[key] == nil {
		opened, err := p.open(ctx, s, user, vars, s.pin, s.client)
		if err != nil {
			return nil, err
		}
		s.sessions[key] = opened
	}
	return s.sessions[key], nil
}

// inputs tells apart the sessions that one user opens with other credentials.
func (p *Pool) inputs(user string, vars *scope.Scope) string {
	switch given := p.launchers[user].Server; {
	case !p.isStdio():
		return p.as(user, vars).Inputs(given.RequestTemplates())
	case user != "":
		return p.as(user, vars).Inputs(given.LaunchTemplates())
	default:
		return "" // Those of the command chose the server.
	}
}

// as adds a user's own variables to a scope.
func (p *Pool) as(user string, vars *scope.Scope) *scope.Scope {
	return vars.As(p.profile.Users[user])
}

// launchScope fills in the command of a user's process.
func (p *Pool) launchScope(s *server, user string, vars *scope.Scope) *scope.Scope {
	if user == "" || p.inputs(user, vars) == "" {
		vars = s.scope // What the command reads then keeps its value in the tests.
	}
	return p.as(user, vars)
}

// endpoint says how a user's sessions get to a server.
func (p *Pool) endpoint(s *server, user string, vars *scope.Scope) (session.Server, error) {
	launcher := p.launchers[user]
	given := launcher.Server
	endpoint := session.Server{Transport: session.Transport(given.Transport), StartTimeout: given.StartTimeout, Host: s.process}
	if checks := p.options.Checks; checks != nil {
		endpoint.Observe = func(transport session.Transport) session.Observer { return observer{checks(transport, p.isFork), p} }
	}
	var identity string
	if given.URL != nil {
		client, err := launcher.Client(p.as(user, vars))
		if err != nil {
			return endpoint, err
		}
		endpoint.HTTP, identity = client, fmt.Sprint(client.Target(), given.Transport, p.profile.Name)
	} else {
		command, err := launcher.Command(p.launchScope(s, user, vars))
		if err != nil {
			return endpoint, launch.Explain(err)
		}
		endpoint.Transport, identity = session.Stdio, s.workspace.Anonymize(fmt.Sprint(command.Path, command.Args, command.Dir, command.Env))
		endpoint.Launch = func(context.Context) (*process.Process, error) {
			started, err := process.Start(command)
			return started, launch.Explain(err)
		}
	}
	if p.detection == nil {
		cache, _ := p.options.detections.LoadOrStore(identity, &session.DetectionCache{})
		p.detection = cache.(*session.DetectionCache)
	}
	endpoint.Detection = p.detection
	return endpoint, nil
}

// FillClient fills in a client's answers. With an error it still declares the
// right capabilities.
func FillClient(c *suite.Client, vars *scope.Scope) (client session.Client, err error) {
	if c == nil {
		return client, nil
	}
	if c.Roots != nil {
		client.Roots = []string{}
	}
	for _, t := range c.Roots {
		if uri, failure := t.Text(vars); failure != nil {
			err = failure
		} else {
			client.Roots = append(client.Roots, uri)
		}
	}
	for _, t := range c.Elicitation {
		answer, failure := t.Eval(vars)
		vars.Secrets().NoteSent(jsonvalue.Object(answer))
		client.Elicitation, err = append(client.Elicitation, jsonvalue.Object(answer)), cmp.Or(err, failure)
	}
	for _, t := range c.Sampling {
		text, failure := t.Text(vars)
		client.Sampling, err = append(client.Sampling, text), cmp.Or(err, failure)
	}
	return client, err
}
