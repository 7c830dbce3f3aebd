// Decodes the byte to one of 256 lines, permutes the lines, and encodes them again, so few nets
// move and hardly any glitch. The byte's register rests between inputs. It takes many gates.
module aes_sbox (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       decrypt,
  input  logic [7:0] data,
  output logic       out_valid,
  output logic [7:0] result
);
  // Entry 0 comes first.
  localparam logic [2047:0] Forward = {
    128'h63_7c_77_7b_f2_6b_6f_c5_30_01_67_2b_fe_d7_ab_76,
    128'hca_82_c9_7d_fa_59_47_f0_ad_d4_a2_af_9c_a4_72_c0,
    128'hb7_fd_93_26_36_3f_f7_cc_34_a5_e5_f1_71_d8_31_15,
    128'h04_c7_23_c3_18_96_05_9a_07_12_80_e2_eb_27_b2_75,
    128'h09_83_2c_1a_1b_6e_5a_a0_52_3b_d6_b3_29_e3_2f_84,
    128'h53_d1_00_ed_20_fc_b1_5b_6a_cb_be_39_4a_4c_58_cf,
    128'hd0_ef_aa_fb_43_4d_33_85_45_f9_02_7f_50_3c_9f_a8,
    128'h51_a3_40_8f_92_9d_38_f5_bc_b6_da_21_10_ff_f3_d2,
    128'hcd_0c_13_ec_5f_97_44_17_c4_a7_7e_3d_64_5d_19_73,
    128'h60_81_4f_dc_22_2a_90_88_46_ee_b8_14_de_5e_0b_db,
    128'he0_32_3a_0a_49_06_24_5c_c2_d3_ac_62_91_95_e4_79,
    128'he7_c8_37_6d_8d_d5_4e_a9_6c_56_f4_ea_65_7a_ae_08,
    128'hba_78_25_2e_1c_a6_b4_c6_e8_dd_74_1f_4b_bd_8b_8a,
    128'h70_3e_b5_66_48_03_f6_0e_61_35_57_b9_86_c1_1d_9e,
    128'he1_f8_98_11_69_d9_8e_94_9b_1e_87_e9_ce_55_28_df,
    128'h8c_a1_89_0d_bf_e6_42_68_41_99_2d_0f_b0_54_bb_16
  };

  logic [7:0] data_q;
  logic       decrypt_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !in_valid;
  always_ff @(posedge byte_clk) {decrypt_q, data_q} <= {decrypt, data};

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || in_valid != out_valid);
  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;

  logic [511:0] lines;
  logic [31:0]  rows, columns;
  logic [15:0]  highs, lows;

  // Each direction has decoders of its own. Line 256 d + n is for direction d and the result n.
  for (genvar i = 0; i < 32; i++) begin : g_decoder
    assign rows[i]    = {decrypt_q, data_q[7:6]} == 3'(i / 4) && data_q[5:4] == 2'(i);
    assign columns[i] = {decrypt_q, data_q[3:2]} == 3'(i / 4) && data_q[1:0] == 2'(i);
  end

  for (genvar n = 0; n < 256; n++) begin : g_line
    localparam int Image = Forward[8*(255-n)+:8];
    assign lines[Image] = rows[n/16] && columns[n%16];
    assign lines[256+n] = rows[16+Image/16] && columns[16+Image%16];
  end

  for (genvar v = 0; v < 16; v++) begin : g_nibble
    logic [31:0] ending;
    for (genvar i = 0; i < 32; i++) assign ending[i] = lines[16*i+v];
    assign highs[v] = |lines[16*v+:16] || |lines[256+16*v+:16];
    assign lows[v]  = |ending;
  end

  function automatic logic [3:0] encode(input logic [15:0] hot);
    encode = {|(hot & 16'hff00), |(hot & 16'hf0f0), |(hot & 16'hcccc), |(hot & 16'haaaa)};
  endfunction

  assign result = {encode(highs), encode(lows)};
endmodule
