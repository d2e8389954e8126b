"""A value that its format names under a condition, against the text of real KVM exits."""
import re
from collections import Counter

from program import ProgramTest

KVM = "kvm-exits.dat"


class Exits(ProgramTest):
    def reasons(self, event: str, *flags: str) -> list[str]:
        lines = self.lines("report", KVM, *flags)
        return [match[1] for line in lines if (match := re.search(rf" {event}: .*reason (\w+)", line))]

    def test_filters_and_groups_agree_with_the_text(self) -> None:
        for event, field in ("kvm_exit", "exit_reason"), ("kvm_userspace_exit", "reason"):
            reasons = self.reasons(event)
            self.assertGreater(len(set(reasons)), 2)
            groups = self.records("stats", KVM, "-F", event, "--by", field)
            self.assertEqual({group[field]: group["count"] for group in groups}, Counter(reasons))
            for name in set(reasons):
                for test in f'== "{name}"', f"== {name}", f'~ "{name}"':
                    self.assertEqual(self.reasons(event, "-F", f"{event}: {field} {test}"), [name] * reasons.count(name))
                self.assertEqual(self.reasons(event, "-F", f"{event}: {field} != {name}"),
                                 [reason for reason in reasons if reason != name])

    def test_a_slip_is_refused(self) -> None:
        self.assert_fails(2, "never shown as \"oi\"; did you mean io?", "report", KVM, "-F", 'exit_reason == "oi"')
