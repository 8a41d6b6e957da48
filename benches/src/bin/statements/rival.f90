! The rows in Fortran. Each routine takes a row's input, its output and its shape.
module rival
  use iso_c_binding
  implicit none
contains
  elemental integer function unsigned(byte)
    integer(c_int8_t), intent(in) :: byte
    unsigned = iand(int(byte), 255)
  end function

  subroutine row_stencil(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(1), n(1))
    real(c_double), intent(inout) :: y(n(1), n(1), n(1))
    associate (m => n(1) - 1)
      y(2:m, 2:m, 2:m) = 0.125d0 * (x(2:m, 2:m, :m - 1) + x(2:m, 2:m, 3:) + x(2:m, :m - 1, 2:m) + x(2:m, 3:, 2:m) &
        + x(:m - 1, 2:m, 2:m) + x(3:, 2:m, 2:m) + 2 * x(2:m, 2:m, 2:m))
    end associate
  end subroutine

  subroutine row_stencil_column_major(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(1), n(1))
    real(c_double), intent(inout) :: y(n(1), n(1), n(1))
    associate (m => n(1) - 1)
      y(2:m, 2:m, 2:m) = 0.125d0 * (x(2:m, 2:m, :m - 1) + x(2:m, 2:m, 3:) + x(2:m, :m - 1, 2:m) + x(2:m, 3:, 2:m) &
        + x(:m - 1, 2:m, 2:m) + x(3:, 2:m, 2:m) + 2 * x(2:m, 2:m, 2:m))
    end associate
  end subroutine

  subroutine row_triad(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(2), 2)
    real(c_double), intent(inout) :: y(n(1), n(2))
    y = x(:, :, 1) + 2 * x(:, :, 2)
  end subroutine

  subroutine row_triad_column_major(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(2), 2)
    real(c_double), intent(inout) :: y(n(1), n(2))
    y = x(:, :, 1) + 2 * x(:, :, 2)
  end subroutine

  subroutine row_fill_column_major(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(*)
    real(c_double), intent(inout) :: y(n(1), n(2))
    y = 1.5d0
  end subroutine

  subroutine row_smooth_in_place(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(*)
    real(c_double), intent(inout) :: y(n(1))
    y(2:n(1) - 1) = 0.5d0 * (y(:n(1) - 2) + y(3:))
  end subroutine

  subroutine row_red_black(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(*)
    real(c_double), intent(inout) :: y(n(2), n(1))
    associate (h => n(1), w => n(2))
      y(2:w - 1:2, 2:h - 1:2) = 0.25d0 * (y(2:w - 1:2, 1:h - 2:2) + y(2:w - 1:2, 3:h:2) &
        + y(1:w - 2:2, 2:h - 1:2) + y(3:w:2, 2:h - 1:2))
    end associate
  end subroutine

  subroutine row_add_transposed(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(2))
    real(c_double), intent(inout) :: y(n(2), n(1))
    y = y + transpose(x)
  end subroutine

  subroutine row_add_reversed(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(n(1))
    y = y + x(n(1):1:-1)
  end subroutine

  subroutine row_round(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(n(1))
    y = anint(0.25 * x)
  end subroutine

  subroutine row_floor(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(n(1))
    y = real(floor(0.25 * x))
  end subroutine

  subroutine row_abs(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(n(1))
    y = abs(0.25 * x)
  end subroutine

  subroutine row_transfer_column_major(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(2))
    real(c_double), intent(inout) :: y(n(1), n(2))
    y = x
  end subroutine

  subroutine row_swap_in_place(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int8_t), intent(in) :: x(*)
    integer(c_int8_t), intent(inout) :: y(3, n(1) * n(2))
    y(3:1:-1, :) = y
  end subroutine

  subroutine row_grey(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int8_t), intent(in) :: x(3, n(1) * n(2))
    integer(c_int8_t), intent(inout) :: y(n(1) * n(2))
    y = int(shiftr(77 * unsigned(x(1, :)) + 150 * unsigned(x(2, :)) + 29 * unsigned(x(3, :)), 8), c_int8_t)
  end subroutine

  subroutine row_grey_of_arrays(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int8_t), intent(in) :: x(3, n(1) * n(2))
    integer(c_int8_t), intent(inout) :: y(n(1) * n(2))
    y = int(shiftr(77 * unsigned(x(1, :)) + 150 * unsigned(x(2, :)) + 29 * unsigned(x(3, :)), 8), c_int8_t)
  end subroutine

  subroutine row_channel(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int8_t), intent(in) :: x(3, n(1) * n(2))
    real(c_float), intent(inout) :: y(n(1) * n(2))
    y = (real(unsigned(x(2, :))) - 128) * 0.0078125
  end subroutine

  subroutine row_mix_by_steps(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int16_t), intent(in) :: x(2 * n(1))
    integer(c_int16_t), intent(inout) :: y(n(1))
    y = int(shifta(int(x(1::2)) + int(x(2::2)), 1), c_int16_t)
  end subroutine

  subroutine row_mix_by_columns(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int16_t), intent(in) :: x(2, n(1))
    integer(c_int16_t), intent(inout) :: y(n(1))
    y = int(shifta(int(x(1, :)) + int(x(2, :)), 1), c_int16_t)
  end subroutine

  subroutine row_sum_f32(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(1)
    y(1) = sum(x)
  end subroutine

  subroutine row_dot_f32(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1), 2)
    real(c_float), intent(inout) :: y(1)
    y(1) = dot_product(x(:, 1), x(:, 2))
  end subroutine

  subroutine row_max_f32(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    real(c_float), intent(inout) :: y(1)
    y(1) = maxval(x)
  end subroutine

  subroutine row_argmax_f32(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(1))
    integer(c_size_t), intent(inout) :: y(1)
    y(1) = maxloc(x, 1) - 1
  end subroutine

  subroutine row_sum_f64(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1))
    real(c_double), intent(inout) :: y(1)
    y(1) = sum(x)
  end subroutine

  subroutine row_dot_f64(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), 2)
    real(c_double), intent(inout) :: y(1)
    y(1) = dot_product(x(:, 1), x(:, 2))
  end subroutine

  subroutine row_max_f64(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1))
    real(c_double), intent(inout) :: y(1)
    y(1) = maxval(x)
  end subroutine

  subroutine row_argmax_f64(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1))
    integer(c_size_t), intent(inout) :: y(1)
    y(1) = maxloc(x, 1) - 1
  end subroutine

  subroutine row_row_sums_tall(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(1))
    y = sum(x, 1)
  end subroutine

  subroutine row_column_sums_tall(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(2))
    integer(c_size_t) :: i
    y = 0
    do i = 1, n(1)
      y = y + x(:, i)
    end do
  end subroutine

  subroutine row_row_sums_wide(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(1))
    y = sum(x, 1)
  end subroutine

  subroutine row_column_sums_wide(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(2))
    integer(c_size_t) :: i
    y = 0
    do i = 1, n(1)
      y = y + x(:, i)
    end do
  end subroutine

  subroutine row_row_sums_square(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(1))
    y = sum(x, 1)
  end subroutine

  subroutine row_column_sums_square(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(2), n(1))
    real(c_double), intent(inout) :: y(n(2))
    integer(c_size_t) :: i
    y = 0
    do i = 1, n(1)
      y = y + x(:, i)
    end do
  end subroutine

  subroutine row_scale_rows_of_three(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(4 * n(1))
    real(c_float), intent(inout) :: y(3, n(1))
    integer(c_size_t) :: p, k
    forall (p = 1:n(1), k = 1:3) y(k, p) = x(n(1) + 3 * (p - 1) + k) * x(p)
  end subroutine

  subroutine row_normalised_tensor(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    integer(c_int8_t), intent(in) :: x(3, n(1) * n(2))
    real(c_float), intent(inout) :: y(n(1) * n(2), 3)
    real(c_float), parameter :: mean(3) = [124, 116, 104], deviation(3) = [58, 57, 59]
    integer :: c
    do c = 1, 3
      y(:, c) = (real(unsigned(x(c, :))) - mean(c)) / deviation(c)
    end do
  end subroutine

  subroutine row_argmax_first_axis(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(2), n(1))
    integer(c_size_t), intent(inout) :: y(n(2))
    y = maxloc(x, 2) - 1
  end subroutine

  subroutine row_argmax_last_axis(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(2), n(1))
    integer(c_size_t), intent(inout) :: y(n(1))
    y = maxloc(x, 1) - 1
  end subroutine

  subroutine row_table(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(*)
    real(c_double), intent(inout) :: y(0:n(2) - 1, 0:n(1) - 1)
    integer :: i, j
    do concurrent (i = 0:int(n(1)) - 1, j = 0:int(n(2)) - 1)
      y(j, i) = 10 * i + j
    end do
  end subroutine

  subroutine row_windowed_frames(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(*)
    real(c_float), intent(inout) :: y(n(2), 0:n(1) - 1)
    integer(c_size_t) :: t
    do t = 0, n(1) - 1
      y(:, t) = x(n(2) + n(2) / 4 * t + 1:n(2) / 4 * t + 2 * n(2)) * x(:n(2))
    end do
  end subroutine

  subroutine row_overlap_add(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(n(2), 0:n(1) - 1)
    real(c_float), intent(inout) :: y(*)
    integer(c_size_t) :: t
    do t = 0, n(1) - 1
      y(n(2) / 4 * t + 1:n(2) / 4 * t + n(2)) = y(n(2) / 4 * t + 1:n(2) / 4 * t + n(2)) + x(:, t)
    end do
  end subroutine

  subroutine row_matrix_product(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_double), intent(in) :: x(n(1), n(1), 2)
    real(c_double), intent(inout) :: y(n(1), n(1))
    integer(c_size_t) :: i, k
    y = 0
    do i = 1, n(1)
      do k = 1, n(1)
        y(:, i) = y(:, i) + x(k, i, 1) * x(:, k, 2)
      end do
    end do
  end subroutine

  subroutine row_six_fields(x, y, n) bind(c)
    integer(c_size_t), intent(in) :: n(*)
    real(c_float), intent(in) :: x(8, n(1))
    real(c_float), intent(inout) :: y(n(1), 6)
    integer(c_size_t) :: i
    do i = 1, n(1)
      y(i, :) = x(:6, i)
    end do
  end subroutine
end module
