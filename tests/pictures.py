"""Draws the pictures in docs/images through the real window, from the simulated library."""

import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtTest import QTest

from benchmarks.harness import Waiter
from calcmap.core.teaching.shipped import shipped_titles
from calcmap.viewer.launch import start_qt
from calcmap.viewer.teaching.presenter import Presenter
from calcmap.viewer.teaching.quiz import QuizWindow
from support.driver import Driver

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save(app, name, size=(1366, 768)):
    app.window.resize(*size)
    app.settle()
    if app.map.isVisible():
        app.let_the_map_rest()
    app.window.grab().save(str(path := IMAGES / f"{name}.png"))
    Image.open(path).convert("RGB").save(path, optimize=True)


def main():
    start_qt(offscreen=True)
    app = Driver(Waiter())
    app.window.begin((), None, None)
    app.settle()
    app.state.notices.clear()
    save(app, "window", (1920, 1080))

    app.press("Ctrl+K")
    QTest.keyClicks(app.window.lesson.title, "A simulated cluster")
    QTest.keyClicks(app.window.lesson.notes, "Compare the forms, then the distribution.")
    app.state.notices.clear()
    save(app, "author", (1600, 900))
    app.close()

    app = Driver(Waiter())
    app.window.begin((), None, None)
    app.settle()
    app.push(shipped_titles()[-1])
    app.push("Go through it")
    lesson = app.satellite(Presenter)
    lesson.press(*["Right"] * 3)
    save(lesson, "present")
    lesson.press("Esc")

    app.push(shipped_titles()[-1])
    app.push("Take it as a quiz")
    app.dialog.entry.setText("Sam")
    app.push("OK")
    quiz = app.satellite(QuizWindow)
    for box in (quiz.window.morphology, quiz.window.distribution, quiz.window.assessment):
        box.setCurrentIndex(1)
    quiz.push("Check my answer")
    save(quiz, "quiz")
    app.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CALCMAP_HOME"] = home
        main()
