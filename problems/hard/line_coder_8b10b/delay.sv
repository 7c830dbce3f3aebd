// Five stages of about two gates: look at the bits in pairs, classify the byte, form the blocks,
// apply the disparity, invert. Only a toggle is left in the disparity's loop. It takes many flops.
module line_coder_8b10b (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  input  logic       control,
  output logic       out_valid,
  output logic [9:0] code,
  output logic       error
);
  logic a, b, c, d, e, f, g, h;
  assign {h, g, f, e, d, c, b, a} = data;

  // Stage 1 counts the ones in the low four bits, and spots the special values.
  logic [4:0] x1_q;
  logic [3:0] valid_q, four1_q;
  logic       none_q, few_q, most_q, all_q, k28_q, x7_q, x24_q, y7_q, y0_q, y3_q, mixed_q,
      control_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [4:0] x1_n_q;
  assign x1_q = ~x1_n_q;
  logic few_n_q;
  assign few_q = ~few_n_q;
  logic most_n_q;
  assign most_q = ~most_n_q;
  logic y0_n_q;
  assign y0_q = ~y0_n_q;
  always_ff @(posedge clk) begin
    valid_q   <= rst ? 4'd0 : {valid_q[2:0], in_valid};
    x1_n_q    <= ~data[4:0];
    none_q    <= data[3:0] == 4'h0;
    few_n_q   <= ~(!(a && b || c && d || (a || b) && (c || d)));
    most_n_q  <= ~((a && b || c && d) && (a || b) && (c || d));
    all_q     <= data[3:0] == 4'hf;
    k28_q     <= control && data[4:0] == 5'd28;
    x7_q      <= data[4:0] == 5'd7;
    x24_q     <= data[4:0] == 5'd24;
    four1_q   <= {f, g || !f && !h, h, f != g && !h};
    y7_q      <= f && g && h;
    y0_n_q    <= ~(!f && !g);
    y3_q      <= f && g;
    mixed_q   <= f != g;
    control_q <= control;
  end

  // `six` is the form of the block that is closest to the data. It may be light or heavy in ones.
  logic [5:0] six2_q;
  logic [3:0] four2_q;
  logic       light_q, heavy_q, x7_2_q, four_flips_q, alt_negative_q, alt_positive_q, kx7_q;
  logic       low_q, high_q, asked_q, uneven_q;
  always_ff @(posedge clk) begin
    six2_q <= {
      x1_q[0],
      x1_q[1] && !all_q || none_q,
      x1_q[2] || none_q || x24_q,
      x1_q[3] && !all_q,
      x1_q[4] && !x24_q || few_q && !none_q && !x1_q[4],
      k28_q || x1_q[4] && (all_q || few_q && !x1_q[3]) || !x1_q[4] && !few_q && !most_q
    };
    four2_q        <= four1_q;
    light_q        <= !x1_q[4] && (few_q || all_q) || x24_q;
    heavy_q        <= x1_q[4] && (none_q || most_q) || k28_q;
    uneven_q       <= x1_q[4] ? none_q || most_q || x24_q || k28_q : few_q || all_q;
    x7_2_q         <= x7_q;
    four_flips_q   <= y0_q || y7_q;
    kx7_q          <= y7_q && (k28_q || control_q && x1_q[4] && most_q && !all_q);
    alt_negative_q <= y7_q && few_q && !none_q && !x1_q[3] && x1_q[4];
    alt_positive_q <= y7_q && most_q && !all_q && x1_q[3] && !x1_q[4];
    low_q          <= y0_q || mixed_q && k28_q;
    high_q         <= y3_q;
    asked_q        <= control_q && !k28_q;
  end

  // Each decision as {for a positive disparity, for a negative one}.
  logic [9:0] blocks3_q;
  logic [1:0] invert_six_q, invert_four_q, alternate_q;
  logic       flip_q, error3_q, positive_q;
  always_ff @(posedge clk) begin
    blocks3_q     <= {six2_q, four2_q};
    invert_six_q  <= {heavy_q || x7_2_q, light_q};
    invert_four_q <= {2{uneven_q}} & {low_q, high_q} | {2{!uneven_q}} & {high_q, low_q};
    alternate_q   <= {kx7_q || alt_positive_q, kx7_q || alt_negative_q};
    flip_q        <= uneven_q != four_flips_q;
    error3_q      <= asked_q && !kx7_q;
  end

  logic [9:0] blocks4_q;
  logic       six_q, four_q;
  always_ff @(posedge clk) begin
    positive_q <= valid_q[2] ? !rst && positive_q != flip_q : !rst && positive_q;
    blocks4_q  <= {blocks3_q[9:4], blocks3_q[3] && !alternate_q[positive_q], blocks3_q[2:1],
        blocks3_q[0] || alternate_q[positive_q]};
    six_q  <= invert_six_q[positive_q];
    four_q <= invert_four_q[positive_q];
    error  <= error3_q;
  end

  assign code = blocks4_q ^ {{6{six_q}}, {4{four_q}}};
  assign out_valid = valid_q[3];
endmodule
