//go:build integration && unix

package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpspec/mcpspec/internal/dev/installed"
)

// A project is a user's folder, outside the checkout.
type project struct {
	t   *testing.T
	dir string
	env []string
}

// newProject has a suite that passes, one that fails and one that waits.
func newProject(t *testing.T, bin string) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir()}
	cache := t.TempDir()
	p.env = []string{"BIN=" + bin, "npm_config_offline=true", "npm_config_cache=" + cache, "UV_OFFLINE=1", "UV_CACHE_DIR=" + cache, "PRE_COMMIT_HOME=" + cache}
	const server = "server: {command: [<<env.BIN>>/orders], startTimeout: 5m}\n"
	p.write("pass.mcp.yaml", server+"tests: [{name: has its tools, expectedTools: [get_order]}]\n")
	p.write("fail.mcp.yaml", server+"tests: [{name: has a refund, expectedTools: [refund]}]\n")
	p.write("wait.mcp.yaml", "server: {command: [sh, -c, 'echo $$ >pid; exec sleep 600'], startTimeout: 10m}\ntests: [{name: waits, lint: true}]\n")
	return p
}

func (p *project) write(name, text string) { write(p.t, filepath.Join(p.dir, name), text) }

func (p *project) command(args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), p.env...)
	return cmd
}

// want runs a command, and checks its exit code and a part of its output.
func (p *project) want(code int, text string, args ...string) {
	p.t.Helper()
	cmd := p.command(args)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), text) {
		p.t.Fatalf("%q: want the exit code %d and %q, got %v:\n%s", args, code, text, err, out)
	}
}

func (p *project) runSuites(mcpspec ...string) {
	p.t.Helper()
	p.want(0, "1 passed", append(mcpspec, "run", "pass.mcp.yaml", "--run", "^has its (tools|$x)")...)
	p.want(1, "FAIL has a refund", append(mcpspec, "run", "fail.mcp.yaml")...)
	p.want(2, "missing.mcp.yaml", append(mcpspec, "run", "missing.mcp.yaml")...)
}

// interrupt signals a run once its server is up, checks that it ends in good
// order with nothing left, and returns the exit code.
func (p *project) interrupt(signal syscall.Signal, mcpspec ...string) int {
	p.t.Helper()
	p.write("pid", "")
	var out bytes.Buffer
	cmd := p.command(append(mcpspec, "run", "wait.mcp.yaml", "--report", "json"))
	// Wait returns when every process has closed this output, or else after the delay.
	cmd.Stdout, cmd.WaitDelay = &out, time.Minute
	check(p.t, cmd.Start())
	server := 0
	for deadline := time.Now().Add(2 * time.Minute); server == 0 && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		server, _ = strconv.Atoi(strings.TrimSpace(read(p.t, filepath.Join(p.dir, "pid"))))
	}
	check(p.t, cmd.Process.Signal(signal))
	err := cmd.Wait()
	if server == 0 || !strings.Contains(out.String(), `"interrupted": true`) {
		p.t.Fatalf("%q, %v: got %v and no report of an interrupted run:\n%s", mcpspec, signal, err, &out)
	}
	if err := syscall.Kill(server, 0); !errors.Is(err, syscall.ESRCH) {
		p.t.Errorf("%q, %v: the server still runs", mcpspec, signal)
	}
	return cmd.ProcessState.ExitCode()
}

func TestInstalled(t *testing.T) {
	bin := t.TempDir()
	checkout := &project{t: t, dir: ".."}
	checkout.want(0, "", "go", "build", "-ldflags=-s -w", "-o", bin+"/", "./cmd/mcpspec", "./examples/orders")
	dist := newDist(t, map[string]string{runtime.GOOS + "_" + runtime.GOARCH: filepath.Join(bin, "mcpspec")})
	for name, test := range map[string]func(p *project, dist string){
		"pip": testPip, "uvx": testUvx, "npm": testNPM, "action": testAction, "pre-commit": testHook,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, bin)
			if name == "action" || name == "pre-commit" {
				p.env = append(p.env, "PATH="+bin+":"+os.Getenv("PATH"))
			}
			test(p, dist)
		})
	}
}

func testPip(p *project, dist string) {
	p.want(0, "", "python3", "-m", "venv", "venv")
	p.want(0, "", "venv/bin/pip", "install", "--no-index", "--find-links", dist, "mcpspec")
	p.runSuites("venv/bin/mcpspec")
}

func testUvx(p *project, dist string) {
	uvx := []string{installed.Path(p.t, "packs/bin/uvx"), "--no-index", "--find-links", dist, "mcpspec"}
	p.runSuites(uvx...)
	if code := p.interrupt(syscall.SIGTERM, uvx...); code != 130 {
		p.t.Errorf("exit code %d, want 130", code)
	}
}

func testNPM(p *project, dist string) {
	const launcher = "node_modules/.bin/mcpspec"
	target := platforms[runtime.GOOS+"/"+runtime.GOARCH]
	p.write("package.json", "{}")
	p.want(0, "", "npm", "install", filepath.Join(dist, "mcpspec-cli-1.2.0.tgz"))
	p.want(2, target.npmName(), launcher, "version")
	p.want(0, "", "npm", "install", filepath.Join(dist, "mcpspec-cli-"+target.npmOS+"-"+target.npmCPU+"-1.2.0.tgz"))

	npx := []string{"npx", "--no-install", "mcpspec"}
	p.runSuites(npx...)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if code := p.interrupt(signal, launcher); code != 130 {
			p.t.Errorf("%v: exit code %d, want 130", signal, code)
		}
	}
	p.interrupt(syscall.SIGKILL, launcher)
	p.interrupt(syscall.SIGTERM, npx...)
}

// testHook takes mcpspec from the PATH, where pre-commit would build it.
func testHook(p *project, _ string) {
	preCommit := installed.Path(p.t, "ci-tools/bin/pre-commit")
	manifest := read(p.t, "../.pre-commit-hooks.yaml")
	p.want(0, "", "git", "init", "--quiet")
	p.write("hooks.yaml", manifest)
	p.want(0, "", preCommit, "validate-manifest", "hooks.yaml")
	p.write(".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n  "+strings.NewReplacer("golang", "system", "\n", "\n  ").Replace(manifest))
	p.write("whole.mcp.yaml", "server: {command: x}\nuse: part.yaml\n")
	p.write("part.yaml", "tests: [{name: a, lint: true}]\n")
	p.want(0, "Passed", preCommit, "run", "--files", "part.yaml")
	p.write("part.yaml", "tests: [{name: a, lnit: true}]\n")
	p.want(1, "lnit", preCommit, "run", "--files", "part.yaml")
}
