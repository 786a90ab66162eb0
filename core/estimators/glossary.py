"""What `help()` says of the parameters that several estimators share."""

GLOSSARY = """
    X: An array, a numeric DataFrame or a stack of images, without missing values.
    y: Ignored.
    must_link: Pairs that belong together, as row numbers from 0 in the shape `(m, 2)`.
    cannot_link: Pairs that belong apart, in the same form.
    should_link: Pairs that probably belong together, in the same form.
    should_not_link: Pairs that probably belong apart, in the same form.
    n_clusters: The number of clusters.
    autoencoder: An `Autoencoder`. It gives the pretraining's settings or, if fitted, its weights.
    n_init: Restarts of k-means.
    max_steps: The step limit of the clustering phase.
    refresh_every: The steps between refreshes of the training target.
    tol: Training stops when a smaller share of the labels has changed between refreshes.
    batch_size: Rows in each step.
    pair_batch_size: Pairs in each step.
    optimiser: "sgd" or "adam".
    learning_rate: The optimiser's rate in the clustering phase.
    momentum: SGD's momentum, or Adam's beta 1.
    random_state: The seed. An integer repeats a fit exactly, on the same CPU and number of threads.
    device: "cpu", "cuda" or "mps". "auto" takes a GPU if there is one.
    progress: True draws a bar. A function is called with a stage's name and the share that is done.
    callback: A function that is called at each refresh, with its record of `history_` and the
        embedding. It stops the fit by returning True.
    warm_start: Whether a further `fit` goes on from the last weights and centres.
    checkpoint: A folder in which a fit saves its training, so that the same fit can resume. It
        needs an integer `random_state`.
    **settings: Any arguments of the constructor. They replace those of the preset.
"""
