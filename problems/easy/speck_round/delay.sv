// Each direction has a Kogge-Stone carry tree of its own, which makes no carries when it is not
// chosen. Everything else is mixed alongside, so one XOR ends the pipeline. It takes many flops.
module speck_round (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic        decrypt,
  input  logic [15:0] x,
  input  logic [15:0] y,
  input  logic [15:0] key,
  output logic        out_valid,
  output logic [15:0] new_x,
  output logic [15:0] new_y
);
  function automatic logic [15:0] rol(input logic [15:0] word, input int places);
    rol = word << places | word >> 16 - places;
  endfunction

  // One level of a Kogge-Stone tree, on {passes, makes}.
  function automatic logic [31:0] widen(input logic [31:0] groups, input int span);
    logic [15:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

  // p - q is ~(~p + q).
  logic [15:0] p, q, ahead, back;
  logic [31:0] ahead3, back3;
  assign back  = {16{decrypt}};
  assign ahead = ~back;
  assign p     = x ~^ key;
  assign q     = rol(x ^ y, 14);

  logic [31:0] ahead1_q;
  always_ff @(posedge clk) ahead1_q <= widen({rol(x, 9) | y, rol(x, 9) & y & ahead}, 1);

  logic [31:0] back1_q;
  always_ff @(posedge clk) back1_q <= widen({p | q, p & q & back}, 1);

  logic [31:0] ahead2_q;
  always_ff @(posedge clk) ahead2_q <= widen(widen(ahead1_q, 2), 4);

  logic [31:0] back2_q;
  always_ff @(posedge clk) back2_q <= widen(widen(back1_q, 2), 4);

  assign ahead3 = widen(ahead2_q, 8);
  assign back3  = widen(back2_q, 8);

  logic [15:0] y_carries_q, y_carries_n_q;
  always_ff @(posedge clk) y_carries_n_q <= ~(ahead3[15:0] << 1);
  assign y_carries_q = ~y_carries_n_q;

  logic [15:0] x_carries_q;
  always_ff @(posedge clk) x_carries_q <= ahead3[15:0] << 1 | rol(back3[15:0] << 1, 7);

  // The results without their carries are each the XOR of two terms.
  logic [31:0] first_q, second_q, plain2_q, plain3_q;
  always_ff @(posedge clk) begin
    first_q  <= decrypt ? {rol(~p, 7), q} : {2{rol(x, 9) ^ y}};
    second_q <= decrypt ? {rol(q, 7), 16'd0} : {key, key ^ rol(y, 2)};
    plain2_q <= first_q ^ second_q;
    plain3_q <= plain2_q;
  end

  assign {new_x, new_y} = plain3_q ^ {x_carries_q, y_carries_q};

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];
endmodule
