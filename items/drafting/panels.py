from items import access
from studies import navigation

navigation.add_tab("Draft", "draft", section="Items", rule=access.ASK_MODELS, order=21)
