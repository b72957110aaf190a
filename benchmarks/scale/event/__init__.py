"""An event on the large set-up, during which the study is weighed, backed up and released."""
