"""The Teach menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from calcmap.core.library.case_file import CaseFile
from calcmap.core.progress import Progress
from calcmap.core.report import counted
from calcmap.core.teaching.exemplars import look_alikes, typical_cases
from calcmap.core.teaching.lesson import SUFFIX, Lesson, lessons_here
from calcmap.core.teaching.quiz import Quiz
from calcmap.core.teaching.results import pool_results, summarise
from calcmap.core.teaching.shipped import shipped_lesson, shipped_titles
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.dialogs.base import Ask, Dialog, choose_destination, choose_files
from calcmap.viewer.dialogs.names import when_checked
from calcmap.viewer.dialogs.report import ReportDialog
from calcmap.viewer.state.steps import capture
from calcmap.viewer.teaching.explain import offer_explanation
from calcmap.viewer.teaching.export import offer_lesson_export
from calcmap.viewer.teaching.galleries import EXAMPLES, Compose, DrawDialog, LexiconDialog, LookAlikesDialog
from calcmap.viewer.teaching.handout import Handout
from calcmap.viewer.teaching.presenter import Presenter
from calcmap.viewer.teaching.quiz import QuizWindow
from calcmap.viewer.widgets.basics import button, column, label, row

_LOOK_ALIKES = 8


def teach_menu(host: Host) -> list[MenuEntry]:
    window, state, authoring = host.window, host.state, host.authoring

    def has_steps() -> bool:
        return bool(authoring.outline.steps)

    def choose_lesson() -> None:
        choose_files(window, "Open a lesson", f"Lessons (*{SUFFIX})", lambda paths: open_lesson_file(host, paths[0]))

    def pool() -> None:
        choose_files(
            window,
            "A class’s results",
            "CSV (*.csv *.xlsx *.xls)",
            lambda paths: ReportDialog(
                window, state.worker, "The class’s results", lambda _: summarise(pool_results(paths))
            ),
            many=True,
        )

    return [
        Action("Add this view to the lesson", partial(add_view, host), "Ctrl+K", host.has_image),
        Action(
            "New lesson…",
            lambda: Ask(
                window, "New lesson", "Its title", "", lambda title: _load(host, lambda _: Lesson.create(title), _edit)
            ),
        ),
        Action("Open a lesson file…", choose_lesson),
        Choices("Lessons on this machine", partial(_known_lessons, host)),
        Choices("Reveal up to", partial(_stages, host)),
        None,
        Action("Present the lesson", partial(use_lesson, host, present), "F5", has_steps),
        Action("Take it as a quiz…", partial(use_lesson, host, begin_quiz), enabled=has_steps),
        Action("Export it for students…", partial(use_lesson, host, export), enabled=has_steps),
        Action("Export it as PDF…", partial(use_lesson, host, print_out), enabled=has_steps),
        None,
        Action("Explain the features…", lambda: offer_explanation(window, state), "Ctrl+I", host.has_findings),
        Action("The lexicon, with typical cases…", partial(_lexicon, host), enabled=host.has_library),
        Action("Look-alikes with opposite outcomes…", partial(_look_alikes, host), enabled=host.has_library),
        Action("A quiz from this library…", partial(_draw, host), enabled=host.has_library),
        Action("Pool a class’s results…", pool),
    ]


def _load(host: Host, make: Callable[[Progress], Lesson], then: Callable[[Host, Lesson], object]) -> None:
    host.state.worker.submit("open lesson", make, partial(then, host), "Opening the lesson")


def open_lesson_file(host: Host, path: Path) -> None:
    _load(host, partial(Lesson.unpack, path), _offer)


def open_shipped(host: Host, title: str) -> None:
    _load(host, partial(shipped_lesson, title), _offer)


def _known_lessons(host: Host) -> list[Action]:
    def open_own(store: CaseFile) -> None:
        _load(host, partial(Lesson, store), _offer)

    own = (Action(title, partial(open_own, store)) for title, store in lessons_here())
    return [*(Action(title, partial(open_shipped, host, title)) for title in shipped_titles()), *own]


def _offer(host: Host, lesson: Lesson) -> None:
    """What to do with a lesson that has just been opened."""
    outline, dialog = lesson.outline, Dialog(host.window, "Lesson")

    def go(use: Callable[[Host, Lesson], object]) -> None:
        use(host, lesson)
        dialog.close()

    uses = {"Go through it": present, "Take it as a quiz": begin_quiz, "Edit": _edit, "PDF…": print_out}
    buttons = [button(text, partial(go, use), "primary" * (use is present)) for text, use in uses.items()]
    buttons[2].setEnabled(not lesson.store.fact("shipped"))
    about = label(
        f"{counted(len(outline.steps), 'step')}. {outline.notice} {lesson.store.fact('credit')}", "dim", wrap=True
    )
    dialog.present(column(label(outline.title, "strong", wrap=True), about, row(*buttons, None), gap=10), 520)


def _edit(host: Host, lesson: Lesson) -> None:
    host.authoring.open(lesson)


def add_view(host: Host) -> None:
    views = [(document, document.frame) for document in host.state.images.hung]
    when_checked(host.window, host.state, views, partial(_add_checked_view, host))


def _add_checked_view(host: Host) -> None:
    complete = capture(host.state, host.workspace.map.similar.viewpoint)
    if host.authoring.lesson is None:
        host.authoring.open(Lesson.create("My lesson"))
    host.authoring.add(complete)


def _stages(host: Host) -> list[Action]:
    display = host.state.display
    return [
        Action(
            stage.name.capitalize(),
            partial(display.set, stage=stage),
            checked=partial(stage.__eq__, display.look.stage),
        )
        for stage in Stage
    ]


def use_lesson(host: Host, use: Callable[[Host, Lesson], object]) -> None:
    host.authoring.save_now()
    if lesson := host.authoring.lesson:
        use(host, lesson)


def present(host: Host, lesson: Lesson, start: int = 0) -> None:
    Presenter(lesson, host.window, start).showFullScreen()


def begin_quiz(host: Host, lesson: Lesson) -> None:
    def begin(name: str) -> None:
        QuizWindow(host.window, Quiz(lesson, name))
        host.settings.set("student", name)

    Ask(
        host.window,
        "Quiz",
        "Your name. Give the same next time, and you go on where you stopped.",
        host.settings.text("student"),
        begin,
    )


def export(host: Host, lesson: Lesson) -> None:
    offer_lesson_export(host.window, host.state, lesson)


def print_out(host: Host, lesson: Lesson) -> None:
    choose_destination(
        host.window, "Export the lesson", "lesson.pdf", "PDF (*.pdf)", partial(Handout, host.window, host.state, lesson)
    )


def _compose(host: Host, compose: Compose, as_quiz: bool) -> None:
    if library := host.state.libraries.library:
        _load(host, partial(compose, library), begin_quiz if as_quiz else _edit)


def _lexicon(host: Host) -> None:
    if snapshot := host.state.libraries.snapshot:
        show = partial(LexiconDialog, host.window, host.state, use=partial(_compose, host))
        host.state.worker.submit("gallery", lambda _: typical_cases(snapshot, EXAMPLES), show, "Choosing cases")


def _look_alikes(host: Host) -> None:
    def show(pairs: list[tuple[int, int]]) -> None:
        if pairs:
            LookAlikesDialog(host.window, host.state, pairs, partial(_compose, host))
        else:
            host.state.notices.tell("That needs both benign and malignant cases in the library.")

    if snapshot := host.state.libraries.snapshot:
        host.state.worker.submit("gallery", lambda _: look_alikes(snapshot, _LOOK_ALIKES), show, "Choosing cases")


def _draw(host: Host) -> None:
    if snapshot := host.state.libraries.snapshot:
        DrawDialog(host.window, snapshot.index.axes, partial(_compose, host))
