from django.urls import path

from items.sources.views import arrivals, articles, new_sources, outlets, sources

urlpatterns = [
    path("sources/", sources.sources, name="sources"),
    path("sources/paste/", new_sources.paste, name="sources-paste"),
    path("sources/upload/", new_sources.upload, name="sources-upload"),
    path("sources/fetch/", new_sources.fetch, name="sources-fetch"),
    path("sources/import/", new_sources.import_table, name="sources-import"),
    path("sources/arrivals/", arrivals.arrivals, name="source-arrivals"),
    path("sources/arrivals/retry/", arrivals.retry, name="source-arrivals-retry"),
    path("sources/arrivals/dismiss/", arrivals.dismiss, name="source-arrivals-dismiss"),
    path("sources/outlets/", outlets.outlets, name="outlets"),
    path("sources/outlets/progress/", outlets.progress, name="outlets-progress"),
    path("sources/outlets/<int:pk>/check/", outlets.check, name="outlet-check"),
    path("sources/outlets/<int:pk>/remove/", outlets.remove, name="outlet-remove"),
    path("sources/outlets/articles/", articles.articles, name="articles"),
    path("sources/outlets/articles/decide/", articles.decide, name="articles-decide"),
    path("sources/outlets/articles/match/", articles.match, name="articles-match"),
    path("sources/outlets/articles/undo/<int:pk>/", articles.undo, name="articles-undo"),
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
