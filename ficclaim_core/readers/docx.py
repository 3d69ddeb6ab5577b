from ficclaim_core.readers.formats.docx import main_part, word_text  # noqa: F401
