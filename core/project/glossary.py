"""What `help()` says of the parameters and records that calls of `Project` and `Model` share."""

GLOSSARY = """
    a: A row's number, from 0.
    b: Another row's number.
    rows: A row's number, from 0, or several, or a mask with an entry for each row.
    cluster: A cluster's id or name.
    other: Another cluster's id or name.
    n: How many to return at most.
    kind: "must" or "cannot" for a firm answer, "should" or "should-not" for a soft one, or
        "unsure".
    by: The name of the person who does this.
    key: Any text that names this action. A later call with the same key stores nothing, so it is
        safe to try again.
    version: A version's number, as `history` lists it.
    progress: A function that is called with a stage's name and the share of it that is done.
    roles: A role for each of some columns, in place of the one that is found: "number",
        "category", "text", "date", "image", "vector", "id" or "ignored".
    groups: A codebook: a list of names, a mapping from names to descriptions, or a table or a
        file's path with the column `name` and any of `description`, `keywords` and `parent`.
    closed: True to use only the codebook's groups, and make no other cluster.
    known: The name of a column that labels some rows, which become assignments.
    text_encoder: "english", "multilingual", "tfidf" (no download), or the name or folder of a
        Sentence Transformers model. None chooses by the texts' language.
    image_encoder: "pixels" (no download), or the name or folder of a Transformers vision model.
        None chooses by the images.
    method: "guided", or one of the published methods "sdec", "scdec", "dec" and "idec".
    clusters: The number of clusters, from 2. With None, Linkwise finds the number.
    device: "auto", "cpu", or a PyTorch device such as "cuda" or "mps".
    data: The path of a file or folder, a DataFrame, an array, a sparse matrix or a list of texts.
    **reading: Options for reading the data, where it could be read in two ways.
        encoding: A name such as "cp1252" or "utf-16". The default is UTF-8.
        delimiter: One character, or "none" for one cell a line.
        decimal: "." or ",".
        dates: "day-first" or "month-first".
        header: The line with the columns' names, counted from 1, or 0 for none.
        skip_lines: A list of lines to leave out, counted from 1.
        gaps: A list of cells that mean no value, such as [-99, "age=999"].
        not_gaps: A list of cells that are values after all, such as ["region=NA"].
        transpose: True if the file's columns are the items.
        verbatim: True to learn from mails, markup and repeated text as they are written.
        sheet: The name of a workbook's sheet.
        include_hidden: True to read a sheet's hidden rows and columns as any others.
        matrix: Of an AnnData file: "X", a layer, or an entry of `obsm`.
        details: A table to show beside an array, with a row for each of its rows.
        image_folder: The folder or zip that a column's paths lead into.
    exact: True to leave text in a CSV file unescaped, even if it looks like a formula.
    propose: True to add the column `candidate`: the number of the new group that the row is
        proposed for, or -1.
    Version: A record with the version's `number`, `method`, `clusters` and `scores`, how many rows
        have `moved`, the answers' estimated `error_rate`, the `last_event` of the log that it took
        in, and whether it has `learned_from_labels`.
"""
