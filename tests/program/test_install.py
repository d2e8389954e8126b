"""What is installed: the files, the Debian package, and completion in real shells."""

import os
import re
import subprocess

from program import DATA, ROOT, TRNAV, ProgramTest, run
from terminal import Tmux

INSTALLED = ["bin/trnav", "share/bash-completion/completions/trnav", "share/man/man1/trnav.1", "share/zsh/site-functions/_trnav"]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


class MakeTest(ProgramTest):
    def setUp(self):
        self.build = self.scratch()
        (self.build / "trnav").symlink_to(TRNAV)

    def make(self, *words, status=0, **environment):
        """Takes the program under test for the one that it would build."""
        settings = {"PATH": os.environ["PATH"], "MAKEFLAGS": f"BUILD={self.build}", **environment}
        done = subprocess.run(["make", f"MAKE=make -o {self.build}/trnav", "-o", self.build / "trnav", *words], cwd=ROOT,
                              env=settings, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done


class Packaging(MakeTest):
    def test_install_and_uninstall(self):
        stage = self.scratch() / "a stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt/t")
        self.assertEqual(files_in(stage), [f"opt/t/{name}" for name in INSTALLED])
        self.assertEqual(subprocess.check_output([stage / "opt/t/bin/trnav", "report", "--count", DATA / "cyclictest.dat"]), b"8453\n")
        self.make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/t")
        self.assertEqual(files_in(stage), [])

    def test_the_debian_package(self):
        self.make("deb", DPKG_DEB_COMPRESSOR_TYPE="none")
        package, = self.build.glob("*.deb")
        fields = dict(re.findall(r"(?m)^(\w+): (.*)", subprocess.check_output(["dpkg-deb", "--field", package], text=True)))
        self.assertEqual(package.name, "{Package}_{Version}_{Architecture}.deb".format(**fields))
        self.assertEqual(self.lines("--version"), [f"trnav {fields['Version']}"])
        self.assertLess({"libc6", "libncursesw6", "libzstd1"}, {each.split()[0] for each in fields["Depends"].split(",")})
        subprocess.run(["dpkg-deb", "--extract", package, self.build / "root"], check=True)
        self.assertLess({"bin/trnav", "share/man/man1/trnav.1.gz", "share/zsh/vendor-completions/_trnav", "share/doc/trnav/copyright"},
                        set(files_in(self.build / "root/usr")))
        manual = self.build / "root/usr/share/doc/trnav"
        linked = {name for page in manual.glob("*.md") for name in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())}
        self.assertIn("screenshots/events.png", linked)
        self.assertEqual({name for name in linked if not (manual / name).exists()}, set())

    def test_a_missing_library_is_named_by_its_package(self):
        folder = self.scratch()
        (folder / "zlib.pc").write_text("Name: zlib\nDescription: is there\nVersion: 1\n")
        message = self.make("static", status=2, PKG_CONFIG_LIBDIR=str(folder)).stderr
        self.assertRegex(message, "^Missing: libncurses-dev libzstd-dev libpcre2-dev (?s:.*)make deps static")
        self.assertIn("Missing: pkg-config", self.make("static", "PKG_CONFIG=no-such-program", status=2).stderr)


class Completion(MakeTest):
    def offers(self, *words):
        return [line.split("\t")[0] for line in self.lines("--complete", *words)]

    def test_every_option_is_offered_just_where_it_applies(self):
        usage = "\n".join(self.lines("--help"))
        commands = re.findall(r"(?m)^ +trnav (\w+)", usage)
        self.assertEqual(self.offers(""), [*commands, "FILE"])
        offered = {option for command in commands for option in self.offers(command, "-")} | set(self.offers("-"))
        self.assertEqual(offered, set(re.findall(r"(?m)^  (-\S+)", usage)))
        self.assertNotIn("--count", self.offers("dump", "-"))
        self.assertNotIn("--task", self.offers("report", "-"))
        self.assertIn("--task", self.offers("report", "--stop-on", "wakeup>1ms", "-"))

    def test_every_value_that_is_offered_is_taken(self):
        for command, option in (("export", "--format"), ("state", "--format"), ("report", "--format"), ("export", "--names"),
                                       ("export", "--compression"), ("export", "--file-version")):
            self.assert_fails(2, option, command, option, "other", "--help")
            self.assertEqual({run(command, option, value, "--help").returncode for value in self.offers(command, option, "")}, {0})
        for words in (("stats", "--of", "PID", "--sort"), ("tasks", "--sort"), ("spans", "wakeup", "--by")):
            self.assertEqual({run(*words, value, "disk-work.dat").returncode for value in self.offers(*words, "")}, {0})

    def test_in_bash_and_zsh(self):
        prefix = self.scratch()
        self.make("install", f"PREFIX={prefix}")
        for shell, setup in (("bash --norc", f". {prefix}/{INSTALLED[1]}"),
                             ("zsh -f", f"fpath+=({(prefix / INSTALLED[3]).parent}); autoload compinit; compinit -uD")):
            terminal = Tmux(shell, width=150, PATH=f"{prefix}/bin:{os.environ['PATH']}")
            self.addCleanup(terminal.close)
            terminal.enter(f"{setup}; mkdir folder; touch 'a trace.dat'; echo $((6 * 7))done")
            terminal.see("42done")
            for typed, completed in (("exp\t--format ftr\t--sin\t", "export --format ftrace --since"),
                                     ("spans wak\t--format=js\ta\t", r"spans wakeup --format=jsonl a\ trace.dat"),
                                     ("--symfs fol\t", "--symfs folder/")):
                terminal.type(f"\x15trnav {typed}")
                terminal.see(f"trnav {completed}")
