site_name: civiq
site_description: Build a community's own benchmark for language models.
site_dir: dist/manual
strict: true
exclude_docs: "*.py"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The theme would otherwise fetch its fonts from Google.
  features: [content.code.copy, navigation.footer, navigation.indexes, navigation.tabs, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

extra_css: [manual.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

nav:
  - Home: index.md
  - Guides:
      - By role:
          - guides/home.md
          - guides/lead.md
          - guides/editor.md
          - guides/expert.md
          - guides/field.md
          - guides/researcher.md
          - guides/governance.md
          - guides/administrator.md
          - guides/respondent.md
          - guides/applicant.md
      - The study and its items:
          - guides/studies.md
          - guides/sources.md
          - guides/drafting.md
          - guides/dilemmas.md
          - guides/writing.md
          - guides/review.md
          - guides/undo.md
          - guides/bank.md
          - guides/search.md
          - guides/languages.md
      - The answers:
          - guides/sampling.md
          - guides/fielding.md
          - guides/coins.md
          - guides/outside-answers.md
          - guides/groups.md
          - guides/weighting.md
          - guides/waves.md
      - The benchmark:
          - guides/releases.md
          - guides/public-site.md
          - guides/access.md
          - guides/leaderboard.md
          - guides/open-text.md
          - guides/checkpoints.md
          - guides/probe.md
          - guides/harnesses.md
      - The site:
          - guides/deployment.md
          - guides/backups.md
  - Reference:
      - reference/privacy.md
      - reference/survey.md
      - reference/files.md
      - reference/exports.md
      - civiq weigh and civiq dif: reference/weigh.md
      - civiq score and civiq stability: reference/score.md
      - reference/python.md
      - reference/api.md
      - reference/models.md
      - reference/accounts.md
      - reference/settings.md
      - reference/architecture.md
  - Methods:
      - methods/index.md
      - methods/drafting.md
      - methods/review.md
      - methods/sampling.md
      - methods/quality.md
      - methods/weighting.md
      - methods/differences.md
      - methods/modelled.md
      - methods/item-analysis.md
      - methods/disclosure.md
      - methods/findings.md
      - methods/scoring.md
      - methods/samples.md
      - methods/dilemmas.md
      - methods/probe.md
      - methods/open-text.md
      - methods/stories.md
  - Figures: figures.md
  - Glossary: glossary.md
