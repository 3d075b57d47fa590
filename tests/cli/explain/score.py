"""Prints how many labelled logs `explain` gets right: files of tests/logs by name, or shared ones by a glob."""

import sys

from explaining import explain, own_logs, shared_logs


def main() -> None:
    logs = [log for name in sys.argv[1:] or ["logs/*"] for log in own_logs(name) or shared_logs(name)]
    right = alarms = 0
    for log in logs:
        answer = explain(log.text)
        right += log.is_right(answer)
        alarms += log.codes == ["none"] and bool(answer.errors)
        if not log.is_right(answer):
            said = "{code}: {summary}".format_map(answer.errors[0]) if answer.errors else "no error"
            print(
                f"{log.name}: wanted {log.codes} {log.names}, got {said} {answer.document.get('error', '')}"
            )
    harmless = sum(log.codes == ["none"] for log in logs)
    print(f"{right} of {len(logs)} right; errors on {alarms} of {harmless} harmless logs")


if __name__ == "__main__":
    main()
