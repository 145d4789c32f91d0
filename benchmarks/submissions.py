"""Score the four eHealth-KD 2019 submissions, and compare with the F1 that the organisers published.

Usage: python benchmarks/submissions.py CORPORA
"""

import sys
from pathlib import Path

from measuring import print_table

import relatum

TOLERANCE = 0.001
SCENARIOS = {"scenario1-main": "overall", "scenario2-taskA": "entities", "scenario3-taskB": "relations"}
PUBLISHED = {
    "all/talp/576647": (0.6394, 0.8203, 0.6269),
    "all/lsi_uned/575160": (0.5473, 0.7543, 0.5337),
    "baseline": (0.4309, 0.5466, 0.1231),
    "human/001": (0.727, 0.861, 0.735),
}


def main(corpora: Path) -> None:
    data = corpora / "ehealthkd2019" / "data"
    rows, gaps = [], []
    for submission, figures in PUBLISHED.items():
        for (scenario, part), published in zip(SCENARIOS.items(), figures, strict=True):
            gold, predicted = data / "testing" / scenario, data / "submissions" / submission / scenario
            result = relatum.evaluate(gold, predicted, metric="ehealth-kd")
            f1 = result.parts[part].f1
            gaps.append(abs(f1 - published))
            rows.append([submission, scenario, str(published), f"{f1:.4f}", f"{f1 - published:+.4f}", result.skipped])
    print_table(["Submission", "Scenario", "Published", "relatum", "Difference", "Skipped"], rows)
    if max(gaps) > TOLERANCE:
        sys.exit(f"A score is {max(gaps):.4f} from the published one.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
