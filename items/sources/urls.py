from django.urls import path

from items.sources.views import arrivals, new_sources, sources

urlpatterns = [
    path("sources/", sources.sources, name="sources"),
    path("sources/paste/", new_sources.paste, name="sources-paste"),
    path("sources/upload/", new_sources.upload, name="sources-upload"),
    path("sources/fetch/", new_sources.fetch, name="sources-fetch"),
    path("sources/import/", new_sources.import_table, name="sources-import"),
    path("sources/arrivals/", arrivals.arrivals, name="source-arrivals"),
    path("sources/arrivals/retry/", arrivals.retry, name="source-arrivals-retry"),
    path("sources/arrivals/dismiss/", arrivals.dismiss, name="source-arrivals-dismiss"),
    path("sources/<int:pk>/", sources.source, name="source"),
    path("sources/<int:pk>/correct/", sources.correct, name="source-correct"),
    path("sources/<int:pk>/remove/", sources.remove, name="source-remove"),
    path("sources/<int:pk>/topics/", sources.add_topic, name="source-add-topic"),
    path(
        "sources/<int:pk>/topics/<int:topic_id>/remove/",
        sources.remove_topic,
        name="source-remove-topic",
    ),
]
