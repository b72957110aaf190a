from studies import access, closing, jobs, navigation, study_settings
from studies.mail import outbox

navigation.add_tab("Home", "home", section="Home", rule=access.SEE_STUDY, order=0)
navigation.add_tab("Jobs", "jobs", section="Settings", rule=jobs.SEE_JOBS, order=92)
navigation.add_tab("Mail", "mail", section="Settings", rule=outbox.MIND_MAIL, order=93)
navigation.add_tab("Staff", "staff", section="Settings", rule=access.MANAGE_STAFF, order=90)
navigation.add_tab(
    "Audit trail", "audit-trail", section="Settings", rule=access.READ_AUDIT_TRAIL, order=94
)
navigation.add_tab(
    "Names and time zone", "names", section="Settings", rule=study_settings.RENAME, order=91
)
navigation.add_tab("Closing the study", "closing", section="Settings", rule=closing.CLOSE, order=95)
