import pytest

from llamadial.app.presets.importing import open_source


def imported(tmp_path, data, name="start.bat"):
    (path := tmp_path / name).write_bytes(data)
    (one,) = open_source(str(path)).configs()
    return one


@pytest.mark.parametrize("declaration", ["chcp {}\r\n", "@echo off & CHCP.com {} >nul\r\n"])
@pytest.mark.parametrize(
    ("page", "folder"), [(936, "模型"), (850, "Jürgen"), (866, "Модели"), (932, "表"), (65001, "é")]
)
def test_a_declared_code_page_is_obeyed(tmp_path, declaration, page, folder):
    text = f'{declaration.format(page)}llama-server.exe -m "D:\\{folder}\\a.gguf" -c 8192\r\n'
    one = imported(tmp_path, text.encode(f"cp{page}"))
    assert (one.config.get("model"), one.unresolved) == (f"D:\\{folder}\\a.gguf", ())


@pytest.mark.parametrize("start", ["", "rem chcp 850\r\n", "chcp 12345\r\n"])
def test_without_one_the_path_is_doubted(tmp_path, start):
    one = imported(tmp_path, f'{start}llama-server.exe -m "C:\\Jürgen\\a.gguf"'.encode("cp850"))
    assert "model has a character that is not UTF-8" in one.unresolved[0]


def test_a_post_that_quotes_chcp_stays_utf_8(tmp_path):
    one = imported(tmp_path, "```bat\nchcp 936\nllama-server -m 模型.gguf\n```".encode(), "post.md")
    assert one.config.get("model") == "模型.gguf"


@pytest.mark.parametrize("end", [" ", "\t  "])
def test_spaces_at_the_ends_of_lines_change_nothing_and_are_reported(tmp_path, end):
    lines = r"""set DIR=C:\Models
        set MODEL=%DIR%\a.gguf
        set KV=q8_0
        llama-server.exe -m "%MODEL%" ^
          -ctk "%KV%" -c 65536""".splitlines()
    clean, spaced = (imported(tmp_path, "".join(f"{line}{one}\r\n" for line in lines).encode()) for one in ("", end))
    assert (spaced.config, spaced.held_back, clean.repairs) == (clean.config, (), ())
    assert "were trimmed" in spaced.repairs[0]


def test_a_list_of_flags_keeps_its_last_space(tmp_path):
    one = imported(tmp_path, b"set A=-m a.gguf \r\nset A=%A%-c 512 \r\nllama-server %A%")
    assert one.config.flags == {"model": "a.gguf", "ctx-size": "512"}
