"""What each figure on a card means."""

MEANINGS = {
    "precision": "of those flagged, the share that are wrong",
    "recall": "of those that are wrong, the share flagged",
    "f1": "the harmonic mean of precision and recall",
    "accuracy": "the share of right verdicts",
    "roc_auc": "how often an error outscores a sound case; 0.5 is chance",
    "edit_roc_auc": "how often an error outscores a harmless edit; 0.5 is chance",
    "evidence_accuracy": "the share of errors whose evidence it names",
    "clean_stories_flagged": "the share of stories with no error that get a flag",
    "sari_keep": "words rightly kept; copying the claim scores high",
    "sari_add": "words rightly added",
    "sari_delete": "words rightly deleted",
    "sari_final": "the mean of the three SARI scores",
    "rouge1": "words shared with the reference",
    "rouge2": "pairs of words shared with the reference",
    "rougeL": "the longest subsequence shared with the reference",
    "bleu": "runs of words shared with the reference",
}
