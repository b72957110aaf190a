"""Workers carry withdrawals and closings into the folders that restores have set aside."""

from studies.chores import chore


@chore
def erase_in_replaced_folders() -> None:
    from civiq.backups import replaced  # Every web process loads this module.

    replaced.pass_on_erasures()
