from marginal.resampling.provenance import merge


def test_versions_keep_their_order_whichever_fit_ends_first():
    without_r = {"python": "3.11.2", "numpy": "1.24.2"}
    with_r = {"R": "4.2.2", "pcalg": "2.7-12"} | without_r
    for reports in ([with_r, without_r], [without_r, with_r]):
        assert list(merge(reports).items()) == list(with_r.items())
