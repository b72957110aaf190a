from studies import navigation
from surveys import access

navigation.add_tab(
    "Sample planner", "planner", section="Survey", rule=access.DESIGN, order=46, group="Design"
)
navigation.add_tab(
    "Draw a sample", "draws", section="Survey", rule=access.DRAW_SAMPLE, order=47, group="Design"
)
