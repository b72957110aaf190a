from django.urls import path

from items.oversight.views import agreement, progress, rating

urlpatterns = [
    path("review/progress/", progress.progress, name="review-progress"),
    path("review/sample/", rating.next_pick, name="rate-next"),
    path("review/sample/<int:number>/<int:position>/", rating.rate, name="rate"),
    path("review/sample/<int:number>/<int:position>/undo/", rating.unrate, name="rate-undo"),
    path("review/agreement/", agreement.samples, name="agreement"),
    path("review/agreement/<int:number>/", agreement.sample, name="agreement-sample"),
    path("review/agreement/<int:number>/close/", agreement.close, name="agreement-close"),
    path("review/agreement/<int:number>/reopen/", agreement.reopen, name="agreement-reopen"),
    path(
        "review/agreement/<int:number>/readmit/<int:pk>/",
        agreement.readmit,
        name="agreement-readmit",
    ),
    path(
        "review/agreement/<int:number>/excuse/<int:pk>/", agreement.excuse, name="agreement-excuse"
    ),
]
