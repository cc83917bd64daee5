package serve

import (
	"context"
	"fmt"
)

type deleteRequest struct {
	File string `json:"file"`
}

type deleteResult struct {
	Deleted string `json:"deleted" jsonschema:"The file that is gone."`
}

func (s *service) delete(_ context.Context, r deleteRequest) (deleteResult, error) {
	if err := s.removeOwn(r.File); err != nil {
		return deleteResult{}, fmt.Errorf("nothing was deleted: %w", err)
	}
	return deleteResult{r.File}, nil
}

func (s *service) removeOwn(file string) error {
	files, err := s.folder.files()
	if err != nil {
		return err
	}
	if err := requireListed(file, files); err != nil {
		return err
	}
	data, err := s.folder.read(file)
	if err != nil {
		return err
	}
	if !isSealed(file, data) {
		return fmt.Errorf("%s was not saved by create_api_test, or has been edited since, so it is for its owner to delete", file)
	}
	return s.folder.remove(file)
}
