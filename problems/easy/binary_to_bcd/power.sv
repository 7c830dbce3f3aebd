// The shift-and-add-3 array answers in the cycle of the offer. Latches across its middle open only
// in the second half of that cycle, so the first rows' glitches stop there. The path is long.
module binary_to_bcd (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] binary,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [19:0] bcd
);
  localparam int Early = 10;  // bits that are converted before the latches

  // Adds 3 to a digit from 5 to 9. The codes above 9 never occur.
  function automatic logic [3:0] adjust(input logic [3:0] d);
    adjust[3] = d[3] | (d[2] & (d[1] | d[0]));
    adjust[2] = (d[3] & d[0]) | (d[2] & ~(d[1] | d[0]));
    adjust[1] = (d[3] & ~d[0]) | (d[1] & (~d[2] | d[0]));
    adjust[0] = d[0] ^ adjust[3];
  endfunction

  // Shifts in bits `from` up to but not including `to`, counted from the top.
  function automatic logic [19:0] convert(input logic [19:0] start, input logic [15:0] bits,
                                          input int from, input int to);
    convert = start;
    for (int taken = 0; taken < 16; taken++) begin
      if (taken >= from && taken < to) begin
        for (int k = 0; k < 4; k++) begin
          if (1 << taken > 5 * 10 ** k) convert[4*k+:4] = adjust(convert[4*k+:4]);
        end
        convert = {convert[18:0], bits[15-taken]};
      end
    end
  endfunction

  logic [19:0] upper;
  logic [12:0] upper_l;
  logic [15:0] bits_l;
  logic        open;

  assign upper = convert(20'd0, binary & {{(Early - 1){in_valid}}, {(17 - Early){1'b1}}}, 0, Early);
  assign open  = !clk && in_valid;

  always_latch if (open) {upper_l, bits_l} = {upper[12:0], binary};

  assign bcd       = convert(20'(upper_l), bits_l, Early, 16);
  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
