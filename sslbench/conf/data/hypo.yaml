name: hypo
study: sslae
source: uci
id: 102
archive: thyroid+disease.zip
member: hypothyroid.data
header: [target, age, sex, on_thyroxine, query_on_thyroxine, on_antithyroid_medication, thyroid_surgery,
  query_hypothyroid, query_hyperthyroid, pregnant, sick, tumor, lithium, goitre, TSH_measured, TSH,
  T3_measured, T3, TT4_measured, TT4, T4U_measured, T4U, FTI_measured, FTI, TBG_measured, TBG]
rows: 3163
features: 25
nominal: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 17, 19, 21, 23]
class_rows: [3012, 151]
positive_rows: 3012
family: thyroid
target_leak: false
copy: exact
credit: Garavan Institute and J. Ross Quinlan; UCI Thyroid Disease (hypothyroid.data)
notes: Identified by its shape, since the paper does not name its copy.
