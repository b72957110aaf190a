from civiq.commands import progress


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    with progress.progress_bar() as show:
        show("Asking", 1, 2000)
        monkeypatch.setattr(progress, "LINE_EVERY_SECONDS", 0)
        show("Asking", 1000, 2000)
    assert capsys.readouterr().err == "Asking 1,000/2,000\n"
