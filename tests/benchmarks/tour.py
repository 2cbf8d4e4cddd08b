"""Memory and the UI thread, during a scripted tour of the window."""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer

from benchmarks.harness import film_paths, library_of, megabytes, report, timed, window_on
from calcmap.core.api import Spacing
from calcmap.core.files.folders import data_folder
from calcmap.core.teaching.shipped import shipped_lesson
from calcmap.viewer.teaching.presenter import Presenter
from support.cases import write_cases


class Watchdog:
    """The longest that the UI thread went without answering a timer, during each step."""

    def __init__(self):
        self.last, self.longest, self.steps = time.perf_counter(), 0.0, {}
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.tick)
        self.timer.start()

    def tick(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now

    def watch(self, name, step):
        self.last, self.longest = time.perf_counter(), 0.0
        step()
        self.tick()
        self.steps[name] = 1000 * self.longest


def main():
    app, dog = window_on(library_of(2_000)), Watchdog()

    def open_study():
        app.state.images.open(film_paths()[:4], Spacing(0.05, 0.05))
        app.settle()

    def dialog(name):
        app.menu(name)
        app.dialog.close()

    def confirm_no_names():
        while app.dialogs and app.dialog.windowTitle() == "Check for names":
            app.push("No name is left")
            then = time.perf_counter() + 0.1  # what asked for the check goes on by a timer
            app.qtbot.waitUntil(lambda then=then: time.perf_counter() > then)
            app.settle()

    def save_as(name):
        confirm_no_names()
        app.name_file(data_folder() / f"{time.time()}-{name}")

    def wait_for(notice):
        app.qtbot.waitUntil(lambda: notice in app.state.notices.text)

    dog.watch("open a study", open_study)
    for key in ("4", "F", "Esc"):
        dog.watch(key, lambda key=key: app.press(key))
    dog.watch(
        "draw a box",
        lambda: app.draw_box(
            *(
                round(share * side)
                for share in (0.4, 0.5)
                for side in (2 * app.document.image.columns, app.document.image.rows)
            )
        ),
    )
    dog.watch("more sensitive", lambda: app.press(*"]]]]]"))
    print(f"A four-view study and 2,000 cases | {megabytes()} MB")
    for key in ("Z", "X", "X", "I", "T", "T", "Right", "V", "A", "A", "Ctrl+K", "Return", "Backspace"):
        dog.watch(key, lambda key=key: (app.press(key), confirm_no_names()))
    dog.watch("top 200", lambda: (app.workspace.map.top.setValue(200), app.let_the_map_rest()))
    app.workspace.map.top.setValue(30)

    used = []
    for case in range(1, 201):
        app.state.open_case(case)
        app.settle()
        used.append(megabytes())
    print(f"After 20 and after 200 cases opened in turn | {used[19]} MB | {used[-1]} MB")

    while app.state.can_go_back:
        app.state.go_back()
    app.settle()
    for name in (
        "Two measures side by side…",
        "Explain the features…",
        "The lexicon, with typical cases…",
        "Export the library…",
        "Design a reader study…",
        "Look-alikes with opposite outcomes…",
        "Mouse and keys",
    ):
        dog.watch(name, lambda name=name: dialog(name))
    dog.watch("PDF", lambda: (app.press("Ctrl+P"), confirm_no_names(), app.push("Save"), save_as("page.pdf")))
    for part in ("The mammogram", "The map", "All the"):
        dog.watch(f"PNG of {part}", lambda part=part: (app.menu("Save a picture of", part), save_as("picture.png")))
    dog.watch("another measure", lambda: app.menu("Similarity measure", "SVR"))
    dog.watch("lesson as PDF", lambda: (app.menu("Export it as PDF…"), save_as("lesson.pdf"), wait_for("Saved")))

    Presenter(shipped_lesson("Morphology"), app.window).show()
    show, times = app.satellite(Presenter), []
    show.window.resize(1920, 1080)
    for number in range(1, 13):
        times += timed(lambda run, number=number: run and (show.window.go_to(number, 4), show.window.repaint()), 1)
        show.settle()
    report("A lesson’s next step", times)
    show.close()

    with tempfile.TemporaryDirectory() as folder:
        table = write_cases(Path(folder), lesions=60)
        dog.watch("choose a table", lambda: (app.menu("Import a cases table…"), app.name_file(table)))
        app.dialog.destination.which.setCurrentIndex(app.dialog.destination.which.count() - 1)  # a new library
        dog.watch("import", lambda: app.push("Import"))
        dog.watch("evaluate", lambda: app.menu("How good is this library?"))
        dog.watch("save the figures", lambda: (app.push("Save figures"), app.name_file(folder)))
    slow = {name: round(ms) for name, ms in dog.steps.items() if ms > 100}
    report(f"Longest hold of the UI thread in each of {len(dog.steps)} steps", list(dog.steps.values()))
    print(f"Steps over 100 ms | {slow or 'none'}")
    print(f"At the end of the tour | {megabytes()} MB")
    app.close()


if __name__ == "__main__":
    main()
