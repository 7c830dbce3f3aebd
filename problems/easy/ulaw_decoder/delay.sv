// Subtracts and negates before the shift, where there are only six bits, and shifts by one-hot
// selects. Each stage of the pipeline is a gate or two, which takes many flops.
module ulaw_decoder (
  input  logic               clk,
  input  logic               rst,
  input  logic               in_valid,
  input  logic [7:0]         code,
  output logic               out_valid,
  output logic signed [13:0] sample
);
  logic [5:0] borrow;
  logic [3:0] step;
  logic [2:0] segment;
  logic       negative;
  assign {negative, segment, step} = ~code;

  // Shifting ones in takes off 1. The other 32 is taken off where the shift will bring it to bit 5.
  // A negation borrows at the lowest bit only in segment 0: the other segments end in a 1.
  // A borrow that starts at the bottom and one that starts higher up have a flop each.
  logic [5:0] rising;
  logic       bottom;
  assign bottom = segment[2] ? !segment[1] : segment[1:0] == 2'd0 && negative;
  assign rising = {6{bottom}} & {segment[2] && step == 4'd0, step[2:0] == 3'd0, step[1:0] == 2'd0,
      !step[0], 1'b1, 1'b0};
  assign borrow[1:0] = {1'b0, segment == 3'd5};
  assign borrow[2] = segment == 3'd3;
  assign borrow[3] = segment[2:1] == 2'b01 && !(segment[0] && step[1]);
  assign borrow[4] = !segment[2] && (segment[1] ? !step[2] && !(segment[0] && step[1])
      : segment[0]);
  assign borrow[5] = !segment[2] && (segment[1:0] == 2'd0 || !step[3])
      && !(segment[1] && step[2]) && !(&segment[1:0] && step[1]);

  logic [5:0] rising_q, rising_n_q;
  always_ff @(posedge clk) rising_n_q <= ~rising;
  assign rising_q = ~rising_n_q;

  logic [5:0] borrow_q, borrow_n_q;
  always_ff @(posedge clk) borrow_n_q <= ~borrow;
  assign borrow_q = ~borrow_n_q;

  logic [5:0] plain_q, plain_n_q;
  always_ff @(posedge clk) plain_n_q <= ~({1'b1, step, 1'b0} ^ {6{negative}});
  assign plain_q = ~plain_n_q;

  logic [2:0] segment1_q;
  always_ff @(posedge clk) segment1_q <= segment;

  logic sign1_q;
  always_ff @(posedge clk) sign1_q <= negative && code[6:0] != 7'h7f;

  logic [5:0] head_q, flips;
  logic [2:0] segment2_q;
  logic       sign2_q, fill_q, odd_q;
  assign flips = rising_q | borrow_q;

  always_ff @(posedge clk) begin
    head_q     <= {flips[5] ? sign1_q : plain_q[5], plain_q[4:0] ^ flips[4:0]};
    segment2_q <= segment1_q;
    sign2_q    <= sign1_q;
    fill_q     <= plain_q[5];
    odd_q      <= segment1_q != 3'd0;
  end

  logic [3:0] by_q;
  always_ff @(posedge clk) by_q <= 4'd1 << segment1_q[1:0];

  logic [17:0] halves;
  logic [8:0]  fine;
  always @* begin
    halves = '0;
    for (int i = 0; i < 4; i++)
      halves |= {9'd0, {9{by_q[i]}} & 9'({{3{sign2_q}}, head_q,
          {3{fill_q}}} >> 3 - i)} << 9 * (i / 2);
  end

  logic [17:0] halves_q;
  always_ff @(posedge clk) halves_q <= halves;
  assign fine = halves_q[17:9] | halves_q[8:0];

  // What the last step leaves in the bits that take nothing from the shifter.
  logic [12:1] rest_q;
  logic        far_q, near_q, fifth_q, sign3_q, odd3_q;
  always_ff @(posedge clk) begin
    far_q   <= segment2_q[2];
    near_q  <= !segment2_q[2];
    fifth_q <= segment2_q[2] && !segment2_q[1];
    rest_q  <= {{4{sign2_q && !segment2_q[2]}}, 3'd0, sign2_q && &segment2_q[2:1], 1'b0,
                {3{fill_q && segment2_q[2]}}};
    sign3_q <= sign2_q;
    odd3_q  <= odd_q;
  end

  assign sample[13]   = sign3_q;
  assign sample[12:1] = rest_q | {fine & {{7{far_q}}, fifth_q, far_q}, 3'd0}
      | {4'd0, fine[8:1] & {8{near_q}}};
  assign sample[0]    = odd3_q;

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];
endmodule
