from studies import access, closing, jobs, navigation, study_settings
from studies.mail import outbox

navigation.add_tab("Home", "home", rule=access.SEE_STUDY, order=0)
navigation.add_tab("Jobs", "jobs", rule=jobs.SEE_JOBS, order=88)
navigation.add_tab("Mail", "mail", rule=outbox.MIND_MAIL, order=89, section="Jobs")
navigation.add_tab("Staff", "staff", rule=access.MANAGE_STAFF, order=90)
navigation.add_tab("Audit trail", "audit-trail", rule=access.READ_AUDIT_TRAIL, order=91)
navigation.add_tab(
    "Names and time zone", "names", rule=study_settings.RENAME, order=92, section="Staff"
)
navigation.add_tab("Closing the study", "closing", rule=closing.CLOSE, order=93, section="Staff")
