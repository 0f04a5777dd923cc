name: abalone
study: sslae
source: openml
id: 720
rows: 4177
features: 8
nominal: [0]
class_rows: [2096, 2081]
positive_rows: 2096
family: abalone
target_leak: false
copy: exact
credit: W. Nash, T. Sellers, S. Talbot, A. Cawthorn, W. Ford (Marine Research Laboratories, Tasmania);
  donor Sam Waugh; UCI; binarised by OpenML
notes: The positive class has fewer rings than the mean.
