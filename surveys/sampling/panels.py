from studies import navigation
from surveys import access

navigation.add_tab("Sample planner", "planner", section="Design", rule=access.DESIGN, order=52)
navigation.add_tab("Draw a sample", "draws", section="Design", rule=access.DRAW_SAMPLE, order=53)
