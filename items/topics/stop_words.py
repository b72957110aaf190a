"""List the English words that say nothing of what a text is about. None belongs to a subject."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inflected(verbs: str) -> frozenset[str]:
    """Return the verbs' regular forms, generously, since one that does not exist never matches."""
    return frozenset(
        form
        for verb in verbs.split()
        for stem in (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
        for form in (verb, verb + "s", stem + "ed", stem + "ing", stem.removesuffix("e") + "es")
    )


# Words that come before a person's name.
TITLES = _words("""
    president senator sen representative rep governor gov mayor secretary minister judge congressman
    congresswoman director chief professor prof dr mr mrs ms rev
""")

# No keyword holds one of these.
BREAKS = _words("""
    a about above according across after again against ago ahead all almost alone along already also
    although always am among an and another any anyone anything are around as at away back be
    because been before behind being below best better between beyond both but by can cannot could
    despite did do does doing done down due during each either else enough etc even ever every
    everyone everything far few fewer for from further had has have having he her here hereby him
    himself his how however i if in instead into is it its itself just last later least less like
    many may me might more most much must my near neither never next no none nor not nothing now of
    off often on once only onto or other others otherwise our out over own per rather same several
    shall she should since so some someone something soon still such than that the their them
    themselves then there therefore these they this those though through throughout thus to together
    too toward towards under unless until up upon us very via was we well were what whatever when
    where whether which while who whom whose why will with within without would yes yet you your one
    two three four five six seven eight nine ten hundred hundreds thousand thousands million
    millions billion billions percent today yesterday tomorrow monday tuesday wednesday thursday
    friday saturday sunday january february april june july august september october november
    december became began begun brought came found gave given gone got held kept knew known led left
    made meant met said saw seen sent shown spoke taken thought told took went written wrote built
""") | _inflected("""
    abolish accept achieve add address advance affect agree allow announce appear apply argue ask
    become begin believe bring build call cause combat come consider continue create decide deliver
    deny describe develop direct eliminate enable encourage end enhance ensure entitle establish
    expand expect explain extend face feel find follow get give go happen help hold identify
    implement improve include increase involve join keep know launch lead leave let lift look lose
    maintain make mean meet need offer prevent prohibit promote propose protect provide put raise
    reach receive recognize reduce reflect regard relate remain remove require restore say see seek
    seem send serve show sign speak start stop strengthen suggest support take tell think try turn
    urge use want write
""")

# One of these may stand inside a keyword, but is too vague to start or to end one.
VAGUE = _words("""
    able action additional administration agency amount applicable appropriate approach area article
    available big case certain clear commitment consistent critical current day decade department
    different early effective effort entire example executive existing fact federal first full
    future general good group important individual initial initiative issue key kind large level
    likely long lot major matter member month nation national necessary new number office official
    order overall part particular past people person place plan point possible previous process
    program purpose real recent relevant report result role second section set sheet significant
    similar specific state statement step story strong thing third time total type united various
    way week whole year
""")

# These can be part of a keyword, but are too broad to be one.
BROAD = _words("""
    access act american ban bill board body business case change child city committee community
    company cost country court data decision development economy education event family force
    government health history home house idea information law leader life local man memorandum money
    policy power practice problem project property public question research resource right rule
    safety school service society student study system team truth value woman work world
""")
