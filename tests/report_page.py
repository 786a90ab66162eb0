from html.parser import HTMLParser


class Page(HTMLParser):
    """A report's words, its tags with their attributes, its tables' lines and its groups."""

    def __init__(self, project):
        super().__init__()
        self.text, self.tags, self.lines, self.headings, self.quotes = "", [], [], [], []
        self.articles, self._open = [], []
        project.export_report(path := project._store.folder.parent / "report.html")
        self.feed(path.read_text("utf-8").partition("</style>")[2])

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.lines.append([])
        lists = {"h2": self.headings, "article": self.articles, "blockquote": self.quotes}
        if (texts := self.lines[-1] if tag in ("th", "td") else lists.get(tag)) is not None:
            texts.append("")
            self._open.append((tag, texts))

    def handle_endtag(self, tag):
        if self._open and self._open[-1][0] == tag:
            self._open.pop()

    def handle_data(self, text):
        self.text += f" {text}"
        for _, texts in self._open:
            texts[-1] += text

    def line(self, name):
        return next(each for each in self.lines if name in each[0])

    def article(self, name):
        return next(each for each in self.articles if each.startswith(name))
