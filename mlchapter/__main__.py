"""mlchapter: a textbook chapter on scikit-learn, and the same methods on your own data.

  python -m mlchapter.promotion      logistic regression
  python -m mlchapter.clusters       k-means
  python -m mlchapter.svm            linear support vector machine
  python -m mlchapter.discriminant   least-squares classifiers

Alone, each runs the chapter's example. Give it a FILE for your own table, or --help for more."""

if __name__ == "__main__":
    print(__doc__)
