"""The commands that show the window."""

import sys
from argparse import Namespace
from dataclasses import replace

from calcmap.core.errors import CalcMapError
from calcmap.core.files.atomic import refuse_to_overwrite
from calcmap.viewer.cli.output import emit
from calcmap.viewer.launch import start_qt


def window(options: Namespace) -> int:
    application = start_qt()
    from calcmap.viewer.window import MainWindow

    main_window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: main_window.report(error)
    if sys.platform == "darwin":
        application.installEventFilter(main_window)
    main_window.show()
    main_window.begin(options.paths, options.library, options.spacing)
    return application.exec()


def screenshot(options: Namespace) -> None:
    from calcmap.core.detection.regions import mark_region
    from calcmap.core.library.builtin import sample_case
    from calcmap.viewer.cli.queries import library_of, marked_image, search_options

    refuse_to_overwrite(options.out, options.image, options.marks)
    if options.image:
        image, cluster = marked_image(options)
    elif options.marks:
        raise CalcMapError("--marks needs an IMAGE")
    else:
        image, box = sample_case()
        cluster = mark_region(image, options.box or box)
    how, library = search_options(options), library_of(options)
    start_qt(offscreen=True)
    from calcmap.viewer.screenshot import save_screenshot

    image = replace(image, acquisition=options.acquisition or image.acquisition)
    tiles = save_screenshot(options.out, image, cluster, library, how, options.patient, options.size)
    if options.json:
        emit({"tiles": tiles})
