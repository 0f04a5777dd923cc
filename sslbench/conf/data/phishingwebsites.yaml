name: phishingwebsites
paper_name: PhishingWebsites
study: sslae
source: openml
id: 4534
rows: 11055
features: 30
nominal: all
class_rows: [6157, 4898]
positive_rows: 6157
family: phishingwebsites
target_leak: false
copy: exact
credit: R. Mohammad, L. McCluskey, F. Thabtah; UCI 327
